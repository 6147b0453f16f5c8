#pragma once

#include <sys/types.h>

#include <functional>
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

// A process that is sent SIGTERM with the object, and whose output goes to the test's.
class Background {
 public:
  explicit Background(const Command& command);
  ~Background();
  Background(const Background&) = delete;
  Background& operator=(const Background&) = delete;

  // Returns once the process has ended.
  void stop(int signal);

 private:
  pid_t id_;
};

// Throws if the condition does not come true in some minutes.
void wait_until(const std::function<bool()>& condition);

}  // namespace lbrsim::test
