#include "tests/app/study/support/bench.hpp"

#include <glob.h>
#include <gmock/gmock.h>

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

std::string StudyBench::run_file(const Stats& row, const std::string& name) const {
  return read_file(path("out/" + row.text("folder") + "/" + name));
}

std::size_t StudyBench::runs_with(const std::string& file) const {
  glob_t found{};
  glob(path("out/runs/*/" + file).c_str(), 0, nullptr, &found);
  const std::size_t count = found.gl_pathc;
  globfree(&found);
  return count;
}

void expect_refused(const Outcome& outcome, const std::string& complaint, int status) {
  EXPECT_EQ(outcome.status, status) << outcome.err;
  EXPECT_THAT(outcome.err, testing::HasSubstr(complaint));
}

}  // namespace lbrsim::test
