#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

namespace lbrsim::study {

// What follows the program's name in the command that carries out a run in its folder.
const std::vector<std::string>& run_arguments();

// Starts `command` in `folder`, writing to two files there. It is killed if this process dies.
pid_t start_process(const std::vector<std::string>& command, const std::string& folder,
                    const char* stdout_file, const char* stderr_file);

struct EndedProcess {
  pid_t id;
  int status;  // As a shell gives it: 128 plus the signal if one killed it.
};

inline constexpr pid_t kAnyChild = -1;
EndedProcess wait_for(pid_t id);

}  // namespace lbrsim::study
