#pragma once

#include <gmock/gmock.h>

#include "tests/support/files.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/process.hpp"
#include "tests/support/results.hpp"

namespace lbrsim::test {

// A user at a shell, in an empty folder.
class Shell : public testing::Test, protected Scratch {
 protected:
  // The script can call `lbrsim`, and `loop_nest`, which runs as long as its arguments say.
  Outcome sh(const std::string& script) const {
    return run({"bash", "-c", "PATH=\"$1:$1/workloads:$PATH\"; " + script, "bash", build_path(".")},
               {.directory = path()});
  }

  // Expects success, and returns stdout.
  std::string ok(const std::string& script) const {
    const Outcome outcome = sh(script);
    EXPECT_EQ(outcome.status, 0) << script << "\n" << outcome.err;
    return outcome.out;
  }

  void expect_refused(const std::string& script, const std::string& message,
                      int status = 125) const {
    const Outcome outcome = sh(script);
    EXPECT_EQ(outcome.status, status) << script;
    EXPECT_THAT(outcome.err, testing::HasSubstr(message)) << script;
    EXPECT_EQ(outcome.out, "") << script;
  }

  std::string files() const {
    return ok("find . -mindepth 1 -printf '%P\\n' | LC_ALL=C sort | xargs");
  }
  std::string content(const std::string& name) const { return read_file(path(name)); }
  Stats stats(const std::string& name) const { return Stats::read(path(name)); }
};

}  // namespace lbrsim::test
