#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

namespace lbrsim::test {

// A program, looked for on PATH, and its arguments. Start with "env" to change the environment.
using Command = std::vector<std::string>;

inline Command operator+(Command front, const Command& back) {
  front.insert(front.end(), back.begin(), back.end());
  return front;
}

struct RunOptions {
  std::string directory = ".";
  std::string input;
};

struct Outcome {
  int status;  // As a shell gives it: 128 + the signal if one killed the program.
  std::string out;
  std::string err;
};

// Waits for the command. Its three streams are regular files. Throws if it cannot be started.
Outcome run(const Command& command, const RunOptions& options = {});

// As run, but throws with the command and its stderr unless the status is 0.
Outcome run_ok(const Command& command, const RunOptions& options = {});

// Waits for a child to end. The status is as in Outcome.
int await_status(pid_t child);

// For exec. Points into `command`.
std::vector<char*> argument_vector(const Command& command);

}  // namespace lbrsim::test
