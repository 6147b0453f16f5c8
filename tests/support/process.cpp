#include "tests/support/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <system_error>

#include "tests/support/files.hpp"

namespace lbrsim::test {

std::vector<char*> argument_vector(const Command& command) {
  std::vector<char*> arguments;
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  return arguments;
}

int await_status(pid_t child) {
  int status = 0;
  if (waitpid(child, &status, 0) != child) {
    throw std::system_error(errno, std::generic_category(), "waitpid");
  }
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

Outcome run(const Command& command, const RunOptions& options) {
  const Scratch streams;
  const std::string in = streams.write("in", options.input);
  const std::string out = streams.write("out", "");
  const std::string err = streams.write("err", "");

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, in.c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out.c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err.c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  posix_spawn_file_actions_addchdir_np(&actions, options.directory.c_str());
  pid_t child = 0;
  const int error = posix_spawnp(&child, command.front().c_str(), &actions, nullptr,
                                 argument_vector(command).data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), command.front());

  return {await_status(child), read_file(out), read_file(err)};
}

Outcome run_ok(const Command& command, const RunOptions& options) {
  Outcome outcome = run(command, options);
  if (outcome.status == 0) return outcome;
  std::string message;
  for (const std::string& word : command) message += word + " ";
  throw std::runtime_error(message + "exited with " + std::to_string(outcome.status) + ":\n" +
                           outcome.err);
}

}  // namespace lbrsim::test
