#include "app/study/process.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "app/study/folder.hpp"
#include "common/error.hpp"

namespace lbrsim::study {
namespace {

bool redirect(int stream, const char* path, int flags) {
  const int file = open(path, flags, 0666);
  return file == stream || (file >= 0 && dup2(file, stream) >= 0 && close(file) == 0);
}

}  // namespace

const std::vector<std::string>& run_arguments() {
  static const std::vector<std::string> arguments{
      "run", kSettingsFile, "-o", ".", "--no-perf-data", "--files-read", kFilesReadFile, "-q"};
  return arguments;
}

pid_t start_process(const std::vector<std::string>& command, const std::string& folder,
                    const char* stdout_file, const char* stderr_file) {
  std::vector<char*> words;
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);

  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child < 0) throw Error(std::string("cannot start a process: ") + std::strerror(errno));
  if (child > 0) return child;

  prctl(PR_SET_PDEATHSIG, SIGKILL);
  constexpr int kWrite = O_WRONLY | O_CREAT | O_TRUNC;
  if (getppid() == parent && chdir(folder.c_str()) == 0 &&
      redirect(STDIN_FILENO, "/dev/null", O_RDONLY) &&
      redirect(STDOUT_FILENO, stdout_file, kWrite) &&
      redirect(STDERR_FILENO, stderr_file, kWrite)) {
    execvp(words[0], words.data());
  }
  std::perror(words[0]);
  _exit(static_cast<int>(Failure::not_found));
}

EndedProcess wait_for(pid_t id) {
  int status = 0;
  const auto ended = static_cast<pid_t>(TEMP_FAILURE_RETRY(waitpid(id, &status, 0)));
  if (ended < 0) throw Error(std::string("cannot wait for a process: ") + std::strerror(errno));
  return {ended, WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status)};
}

}  // namespace lbrsim::study
