#pragma once

#include <string>
#include <vector>

#include "tests/support/files.hpp"
#include "tests/support/process.hpp"
#include "tests/support/results.hpp"

namespace lbrsim::test {

// A folder for study.yaml, in which ./loop_nest and ./recursion are the synthetic workloads.
class StudyBench : public Scratch {
 public:
  explicit StudyBench(const std::string& study);

  // Into the folder `output`.
  Command command(const Command& flags = {}, const std::string& output = "out") const;
  Outcome sweep(const Command& flags = {}, const std::string& output = "out") const;
  Outcome sweep_ok(const Command& flags = {}, const std::string& output = "out") const;

  std::string csv(const std::string& output = "out") const;
  std::vector<Stats> rows() const;

  // How many of the runs in `out` have a file of this name.
  std::size_t runs_with(const std::string& file) const;
};

void expect_refused(const Outcome& outcome, const std::string& complaint, int status = 125);

}  // namespace lbrsim::test
