// The driver on designs that no preset has, and at the edges of its timing.
#include <gtest/gtest.h>

#include <algorithm>

#include "tests/end_to_end/ping_pong.hpp"
#include "tests/end_to_end/recording.hpp"

namespace lbrsim::test {
namespace {

using Edges = std::vector<std::pair<u64, u64>>;

// Of the program that is linked low, and no more than `depth` from each sample.
std::vector<Edges> newest_edges(const Recording& recording, std::size_t depth) {
  std::vector<Edges> samples;
  for (const PerfSample& sample : recording.samples) {
    if (is_high(sample.ip)) continue;
    Edges& edges = samples.emplace_back();
    for (const PerfEntry& entry : sample.entries) {
      if (edges.size() < depth) edges.emplace_back(entry.from, entry.to);
    }
  }
  return samples;
}

TEST(Driver, OnAnyDesignSavingGivesATaskTheSamplesThatItHasAlone) {
  const Command exact = {"core.model=functional",
                         "pmu.skid=0",
                         "sampling.event=instructions:u",
                         "sampling.period=211",
                         "sampling.branch_filter=[call, cond, u]",
                         "driver.context_switch=save_restore"};
  const std::string arguments = "rounds=40 branches=3 depth=5";
  const Recording alone =
      run_tasks(exact + Command{"lbr.depth=1024"}, {workload("ping_pong " + arguments)});
  ASSERT_GT(newest_edges(alone, 1024).back().size(), 100);

  for (const std::size_t depth : {1, 7, 32, 33}) {
    for (const Command& design : {Command{"lbr.format=0", "lbr.base_address=0x40"},
                                  {"lbr.format=4", "pmu.freeze=legacy"},
                                  {"lbr.format=6", "pmu.vendor=amd"},
                                  {"lbr.format=7", "lbr.bulk_save=true"},
                                  {"lbr.format=architectural", "pmu.freeze=legacy"},
                                  {"lbr.format=amd"}}) {
      SCOPED_TRACE(design.front() + " at depth " + std::to_string(depth));
      const Recording shared =
          take_turns(exact + design + Command{"lbr.depth=" + std::to_string(depth)}, arguments);
      EXPECT_EQ(newest_edges(shared, 1024), newest_edges(alone, depth));
    }
  }
}

TEST(Driver, RestoresKernelSourcesOnHaswell) {
  const Recording recording =
      take_turns({"cpu=haswell", "lbr.depth=64", "driver.context_switch=save_restore",
                  "sampling.branch_filter=[any, u, k]", "sampling.period=53"},
                 "rounds=50 branches=2");
  ASSERT_FALSE(recording.samples.empty());
  const std::vector<PerfEntry>& entries = recording.samples.back().entries;
  EXPECT_EQ(entries.size(), 64);
  EXPECT_TRUE(std::ranges::any_of(entries, is_kernel_address, &PerfEntry::from));
  EXPECT_EQ(recording.stats.count("samples.foreign_entries"), 0);
}

TEST(Driver, ACallStackThatCoversTheKernelGainsNoFramesFromPmisOrSwitches) {
  for (const std::string cpu : {"skylake", "sapphirerapids"}) {
    const Recording recording =
        take_turns({"cpu=" + cpu, "sampling.branch_filter=[stack, u, k]", "pmu.skid=0",
                    "sampling.event=instructions:u", "sampling.period=499"},
                   "rounds=100 branches=200 depth=12");
    EXPECT_GT(recording.samples.size(), 100);
    EXPECT_EQ(recording.stats.real("accuracy.complete_stacks"), 1) << cpu;
  }
}

// The skid is far longer than a turn, so every PMI is still on its way when the switch begins.
TEST(Driver, APmiOnItsWayAtASwitchGoesToTheTaskThatCausedIt) {
  constexpr u64 kPeriod = 997;
  const Recording recording =
      run_tasks({"pmu.skid=20000", "sampling.event=instructions:u", "sampling.period=997"},
                {workload("ping_pong rounds=400 branches=40")},
                {workload("ping_pong_high rounds=500 branches=40")});
  const Recording alone = record("-e instructions:u", workload("ping_pong rounds=400 branches=40"));
  EXPECT_NEAR(recording.samples.size(), alone.stats.real("instructions.user") / kPeriod, 1.5);
  for (const PerfSample& sample : recording.samples) {
    EXPECT_FALSE(is_high(sample.ip));
    EXPECT_FALSE(sample.entries.empty());
  }
}

TEST(Driver, SkipsTheRestoreAfterABystander) {
  const Recording recording =
      run_tasks({"driver.context_switch=save_restore", "core.cost.rdmsr=1", "core.cost.wrmsr=1000"},
                {workload("ping_pong rounds=50 branches=40")},
                {workload("ping_pong_high rounds=60 branches=40")});
  // One restore would write 97 registers.
  EXPECT_GE(recording.stats.count("cost.switches"), 100);
  EXPECT_LT(recording.stats.real("cost.cycles_per_switch"), 4 * 1000);
}

TEST(Driver, TheBulkSaveCostsWhatItIsSetTo) {
  const auto cycles_a_switch = [](const std::string& price) {
    return take_turns({"cpu=sapphirerapids", "driver.context_switch=save_restore",
                       "lbr.bulk_entry_cycles=" + price},
                      "rounds=200 branches=5")
        .stats.real("cost.cycles_per_switch");
  };
  EXPECT_NEAR(cycles_a_switch("50") - cycles_a_switch("0"), 2 * 32 * 50, 20);
}

TEST(Driver, TheProgramEndsWhateverThePeriodAndTheRings) {
  const Command program = workload("system_calls rounds=20");
  for (const std::string event : {"cycles", "instructions", "branches", "taken-branches"}) {
    for (const std::string rings : {"", ":u", ":k"}) {
      const Recording recording = record(
          "-b -c 1 -e " + event + rings + " --set pmu.skid=0 --set core.cost.wrmsr=2000", program);
      EXPECT_EQ(recording.output, "20\n") << event << rings;
      EXPECT_GT(recording.samples.size(), 10) << event << rings;
    }
  }
}

TEST(Driver, AFrequencyGivesThatManySamplesASecondForAnyEvent) {
  for (const std::string event : {"cycles:u", "instructions:u", "branches:u"}) {
    const Recording recording = record("-F 100000 --set core.frequency=2000 -e " + event,
                                       workload("loop_nest outer=50000"));
    // The handler's own time is left out, but for its way in and out.
    const double expected = recording.stats.real("cycles.user") / 20'000;
    EXPECT_NEAR(recording.samples.size(), expected, 0.1 * expected) << event;
  }
}

}  // namespace
}  // namespace lbrsim::test
