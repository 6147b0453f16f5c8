#pragma once

#include <gmock/gmock.h>

#include "tests/support/files.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/process.hpp"

namespace lbrsim::test {

// Runs a program under `lbrsim record`, in a folder of its own.
class Recorder : public testing::Test {
 protected:
  Command record_command(const Command& program, const Command& flags = {}) const {
    return Command{lbrsim_path(), "record", "-q", "-o", results.path("perf.data")} + flags +
           Command{"--"} + program;
  }

  Outcome record(const Command& program, const Command& flags = {}) const {
    return run(record_command(program, flags), {.directory = folder.path()});
  }

  // In a folder that is empty at first, both natively and simulated.
  void expect_as_native(const Command& program, const Command& flags = {}, int status = 0) const {
    const Scratch native_folder;
    const Scratch simulated_folder;
    const Outcome native = run(program, {.directory = native_folder.path()});
    ASSERT_EQ(native.status, status) << native.out << native.err;
    ASSERT_NE(native.out, "");
    const Outcome simulated =
        run(record_command(program, flags), {.directory = simulated_folder.path()});
    EXPECT_EQ(simulated.status, status);
    EXPECT_EQ(simulated.out, native.out);
    EXPECT_EQ(simulated.err, native.err);
  }

  const Command functional{"--set", "core.model=functional"};
  Scratch folder;
  Scratch results;
};

}  // namespace lbrsim::test
