// Which rings show in the samples.
#include <gtest/gtest.h>

#include "tests/end_to_end/native_trace.hpp"
#include "tests/end_to_end/recording.hpp"

namespace lbrsim::test {
namespace {

TEST(Privilege, UserSamplesHoldNoKernelAddressWhateverTheSkid) {
  for (const std::string design :
       {"--cpu core2", "--cpu nehalem", "--cpu skylake", "--cpu sapphirerapids", "--cpu zen4",
        "--set driver.filtering=software", "--set driver.filtering=hardware"}) {
    for (const std::string skid : {"0", "7", "60", "400", "3000"}) {
      SCOPED_TRACE(design + ", skid " + skid);
      const Recording recording =
          record(design + " -e instructions:u -c 101 --set pmu.skid=" + skid,
                 workload("system_calls rounds=400"));
      EXPECT_GT(recording.entries(), 0);
      EXPECT_EQ(recording.stats.count("samples.kernel_addresses"), 0);
      for (const PerfSample& sample : recording.samples) {
        ASSERT_FALSE(is_kernel_address(sample.ip));
        for (const PerfEntry& entry : sample.entries) {
          ASSERT_FALSE(is_kernel_address(entry.from | entry.to));
        }
      }
    }
  }
}

TEST(Privilege, SamplesOfBothRingsShowTheWayInAndOut) {
  const Command program = workload("system_calls rounds=1000");
  const Step system_call = only(trace_natively(program), kSystemCall).front();
  const Recording recording = record("-e cycles -c 4001 -j any,u,k,save_type", program);
  u64 ways_in = 0;
  u64 ways_out = 0;
  for (const PerfSample& sample : recording.samples) {
    for (const PerfEntry& entry : sample.entries) {
      ways_in +=
          entry.type == "SYSCALL" && entry.from == system_call.from && is_kernel_address(entry.to);
      ways_out +=
          entry.type == "SYSRET" && is_kernel_address(entry.from) && entry.to == system_call.to;
    }
  }
  EXPECT_GT(ways_in, recording.samples.size() / 2);
  EXPECT_GT(ways_out, recording.samples.size() / 2);
}

TEST(Privilege, AFilterWithNoRingInheritsTheEvents) {
  const Command program = workload("system_calls rounds=1000");
  for (const std::string ring : {"u", "k"}) {
    const Recording recording = record("-j any_call,cond -c 1009 -e instructions:" + ring, program);
    EXPECT_GT(recording.entries(), 100) << ring;
    for (const PerfSample& sample : recording.samples) {
      for (const PerfEntry& entry : sample.entries) {
        ASSERT_EQ(is_kernel_address(entry.to), ring == "k");
      }
    }
  }
}

}  // namespace
}  // namespace lbrsim::test
