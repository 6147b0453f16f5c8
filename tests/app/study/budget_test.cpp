#include "app/study/budget.hpp"

#include <gtest/gtest.h>

#include "app/study/summary.hpp"
#include "common/error.hpp"

namespace lbrsim::study {
namespace {

// A run of 10^8 cycles in which a sample costs 1,000.
Measures run_with(u64 period, u64 switch_cycles) {
  const u64 samples = 100'000'000 / period;
  const double overhead = static_cast<double>(samples * 1000 + switch_cycles) / 1e8;
  return {{{kSampleCount, std::to_string(samples)},
           {"cost.pmi_cycles", std::to_string(samples * 1000)},
           {"cost.switch_cycles", std::to_string(switch_cycles)},
           {kOverhead, std::to_string(overhead)}}};
}

TEST(Budget, SpendsWhatSwitchesLeaveOnSamples) {
  for (const u64 first : {1000, 100'000, 10'000'000}) {
    // Switches take half of 2%, which leaves one sample in 100,000 cycles.
    const u64 period = next_period(0.02, first, run_with(first, 1'000'000)).value_or(first);
    EXPECT_GE(period, 100'000);
    EXPECT_LE(period, 103'000);
    EXPECT_EQ(next_period(0.02, period, run_with(period, 1'000'000)), std::nullopt);
  }
}

TEST(Budget, RefusesWhatNoPeriodCanMeet) {
  EXPECT_THROW(next_period(0.02, 1000, run_with(1000, 3'000'000)), Error);
  EXPECT_THROW(next_period(1e-6, 1000, run_with(1000, 0)), Error);
}

}  // namespace
}  // namespace lbrsim::study
