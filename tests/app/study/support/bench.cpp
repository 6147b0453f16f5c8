#include "tests/app/study/support/bench.hpp"

#include <glob.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <stdexcept>

#include "tests/support/paths.hpp"

namespace lbrsim::test {

StudyBench::StudyBench(const std::string& study) {
  write("study.yaml", study);
  run_ok({"cp", workload_path("loop_nest"), workload_path("recursion"), path()});
}

Command StudyBench::command(const Command& flags, const std::string& output) const {
  return Command{lbrsim_path(), "sweep", path("study.yaml"), "-o", path(output)} + flags;
}

Outcome StudyBench::sweep(const Command& flags, const std::string& output) const {
  return run(command(flags, output));
}

Outcome StudyBench::sweep_ok(const Command& flags, const std::string& output) const {
  return run_ok(command(flags, output));
}

std::string StudyBench::csv(const std::string& output) const {
  return read_file(path(output + "/results.csv"));
}

std::vector<Stats> StudyBench::rows() const { return Stats::read_rows(path("out/results.csv")); }

std::size_t StudyBench::runs_with(const std::string& file) const {
  glob_t found{};
  glob(path("out/runs/*/" + file).c_str(), 0, nullptr, &found);
  const std::size_t count = found.gl_pathc;
  globfree(&found);
  return count;
}

Background::Background(const Command& command) : id_(fork()) {
  if (id_ < 0) throw std::runtime_error("cannot start " + command.front());
  if (id_ > 0) return;
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  execvp(command.front().c_str(), argument_vector(command).data());
  _exit(127);
}

Background::~Background() { stop(SIGTERM); }

void Background::stop(int signal) {
  if (id_ == 0) return;
  kill(id_, signal);
  waitpid(id_, nullptr, 0);
  id_ = 0;
}

void wait_until(const std::function<bool()>& condition) {
  useconds_t waited = 0;
  while (!condition()) {
    if (waited > 180'000'000) throw std::runtime_error("waited in vain");
    const useconds_t pause = 1000 + waited / 10;
    usleep(pause);
    waited += pause;
  }
}

}  // namespace lbrsim::test
