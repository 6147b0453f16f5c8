// What each design and each request delivers.
#include <gtest/gtest.h>

#include <map>

#include "tests/end_to_end/oracle.hpp"
#include "tests/end_to_end/presets.hpp"
#include "tests/end_to_end/recording.hpp"
#include "tests/support/paths.hpp"

namespace lbrsim::test {
namespace {

const Command kEveryKind = workload("branch_kinds rounds=1200");
constexpr u64 kPeriod = 499;

Recording record_exactly(const std::string& flags) {
  return record(flags + " -e instructions:upp -c " + std::to_string(kPeriod), kEveryKind);
}

void check(const Recording& recording, const Trace& trace, const Window& window) {
  check_latest_branches(recording.samples, locate(recording.samples, trace, kInstructions, kPeriod),
                        trace, window);
  EXPECT_GT(recording.entries(), 0);
}

struct Filter {
  const char* label;
  const char* names;
  Kinds asked;
  Kinds fine;    // What a fine hardware filter must let through for it.
  Kinds coarse;  // There, the bits for jumps discard calls and returns too.
  bool far;

  Window window(unsigned depth, HardwareFilter hardware) const {
    if (hardware == HardwareFilter::none) return {depth, kTaken, asked, depth};
    return {depth, hardware == HardwareFilter::fine ? fine : coarse, asked, far ? 1u : 0u};
  }

  std::string flag() const { return std::string(" -j u,") + names; }
};

constexpr Filter kFilters[] = {
    {"any", "any", kTaken, kTaken, kTaken, true},
    {"any_call", "any_call", kCalls, kCalls, kCalls | kJumps, true},
    {"any_ret", "any_ret", kReturn, kReturn, kReturn | kJumps, true},
    {"ind_call", "ind_call", kIndirectCall, kIndirectCall, kIndirectCall | kIndirectJump, false},
    {"ind_jmp", "ind_jmp", kIndirectJump, kIndirectJump, kIndirectJump, false},
    {"call", "call", kDirectCalls, kDirectCalls, kDirectCalls | kJump, false},
    {"cond", "cond", kConditional, kConditional, kConditional, false},
    {"zero_call", "zero_call", kZeroLengthCall, kDirectCalls, kDirectCalls | kJump, false},
    {"two_in_capitals", "COND,Ind_Call", kConditional | kIndirectCall, kConditional | kIndirectCall,
     kConditional | kIndirectCall | kIndirectJump, false},
};

class EachFilter : public testing::TestWithParam<Filter> {};

TEST_P(EachFilter, GivesTheFilteredNativeTraceOnEveryPreset) {
  const Trace trace = trace_natively(kEveryKind);
  const Filter& filter = GetParam();
  for (const Preset& preset : kPresets) {
    SCOPED_TRACE(preset.name);
    EXPECT_NO_THROW(check(record_exactly(preset.flag() + filter.flag()), trace,
                          filter.window(preset.depth, preset.filter)));
  }

  const Window unfiltered = filter.window(32, HardwareFilter::none);
  check(record_exactly("--set driver.filtering=software" + filter.flag()), trace, unfiltered);
  check(record_exactly("--set lbr.filter=none" + filter.flag()), trace, unfiltered);
  check(record_exactly("--cpu haswell --set lbr.depth=64" + filter.flag()), trace,
        filter.window(64, HardwareFilter::fine));

  // With no software pass, whatever a coarse filter lets through arrives.
  Window coarse = filter.window(16, HardwareFilter::coarse);
  coarse.delivered = coarse.recorded;
  check(record_exactly("--cpu nehalem --set driver.filtering=hardware" + filter.flag()), trace,
        coarse);
}

INSTANTIATE_TEST_SUITE_P(Filters, EachFilter, testing::ValuesIn(kFilters),
                         [](const auto& test) { return test.param.label; });

TEST(Filters, OnlyTheHardwareFilterFillsASampleWithConditionals) {
  const Trace trace = trace_natively(kEveryKind);
  const double share = static_cast<double>(count(trace, kConditional)) / count(trace, kTaken);
  const Recording with = record_exactly("--cpu skylake -j cond,u");
  EXPECT_EQ(with.shortest_after_start_up(), 32);
  const Recording without = record_exactly("--cpu skylake -j cond,u --set lbr.filter=none");
  EXPECT_NEAR(without.stats.real("samples.mean_entries"), 32 * share, 1.5);
  EXPECT_TRUE(without.stats.is_null("driver.filter_register"));
}

TEST(Filters, SavedTypesAreThoseOfTheInstructions) {
  const std::map<Kinds, std::string> names = {
      {kConditional, "COND"}, {kJump, "UNCOND"},         {kIndirectJump, "IND"},
      {kCall, "CALL"},        {kZeroLengthCall, "CALL"}, {kIndirectCall, "IND_CALL"},
      {kReturn, "RET"}};
  std::map<u64, std::string> type_at;
  for (const Step& step : only(trace_natively(kEveryKind), kTaken)) {
    type_at[step.from] = names.at(step.kind);
  }
  for (const Preset& preset : kPresets) {
    const Recording recording = record_exactly(preset.flag() + " -j any,u,save_type");
    EXPECT_GT(recording.entries(), 100) << preset.name;
    for (const PerfSample& sample : recording.samples) {
      for (const PerfEntry& entry : sample.entries) {
        ASSERT_EQ(entry.type, type_at.at(entry.from)) << preset.name;
      }
    }
  }
}

// A third of the taken branches are the coin's, and half of those are mispredicted.
TEST(Formats, FlagsAndCyclesAppearWhereTheHardwareHasThem) {
  for (const Preset& preset : kPresets) {
    SCOPED_TRACE(preset.name);
    const Recording recording = record(preset.flag() + " -b -e instructions:u -c 1009",
                                       workload("coin_flips rounds=40000"));
    const double entries = recording.entries();
    std::map<char, double> share;
    double mean_cycles = 0;
    for (const PerfSample& sample : recording.samples) {
      for (const PerfEntry& entry : sample.entries) {
        share[entry.prediction] += 1 / entries;
        mean_cycles += entry.cycles / entries;
      }
    }
    EXPECT_NEAR(share['M'], preset.prediction_flags ? 1.0 / 6 : 0, 0.025);
    EXPECT_NEAR(share['-'], preset.prediction_flags ? 0 : 1, 1e-9);
    const double apart =
        recording.stats.real("cycles.user") / recording.stats.real("branches.taken");
    EXPECT_NEAR(mean_cycles, preset.cycles ? apart : 0, preset.cycles ? 0.15 * apart : 0);
  }
}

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

TEST(Faults, TheCoarseCallFilterRecordsNothing) {
  const Recording recording =
      record_exactly("--cpu nehalem -j call,u --set driver.faults=[coarse_call_filter]");
  EXPECT_EQ(recording.stats.count("driver.filter_register"), 0x1fd);
  EXPECT_GT(recording.stats.count("samples.count"), 0);
  EXPECT_EQ(recording.entries(), 0);
}

// No edge of flat_code follows itself.
TEST(Faults, TheErratumRepeatsTheNewestEntryOfAQuarterOfTheSamples) {
  for (const auto& [errata, expected] : {std::pair{"[]", 0.0}, {"[duplicate_top_entry]", 0.26}}) {
    const Recording recording =
        record(std::string("-b -e instructions:u -c 211 --set lbr.errata=") + errata,
               workload("flat_code rounds=1000 blocks=100"));
    double repeats = 0;
    for (const PerfSample& sample : recording.samples) {
      repeats += sample.entries.size() > 1 && sample.entries[0].from == sample.entries[1].from;
    }
    EXPECT_NEAR(repeats / recording.samples.size(), expected, expected == 0 ? 0.01 : 0.05);
  }
}

TEST(Refusals, NameTheCauseAndRunNothing) {
  const std::pair<const char*, const char*> cases[] = {
      {"-j stack,cond,u", "EINVAL"},
      {"--cpu sandybridge --call-graph lbr", "EOPNOTSUPP"},
      {"--cpu zen4 -j any,u,no_flags", "EOPNOTSUPP"},
      {"--cpu zen4 -j any,u,abort_tx", "EOPNOTSUPP"},
      {"-j any,k --set os.privileged=false", "EACCES"},
      {"-j any,u,hv --set os.privileged=false", "EACCES"},
      {"-j sideways", "sideways"},
      {"--set lbr.depth=0", "lbr.depth"},
      {"--set lbr.depth=1025", "lbr.depth"},
      {"--set driver.context_switch=tos_mark --cpu sapphirerapids", "tos_mark"},
      {"--set driver.context_switch=tos_mark --cpu zen4", "tos_mark"},
      {"--set driver.context_switch=tos_mark --call-graph lbr", "tos_mark"},
      {"--set driver.context_switch=tos_mark --set lbr.depth=24", "tos_mark"},
      {"--set core.model=functional -e branch-misses:u", "functional"},
  };
  for (const auto& [flags, cause] : cases) {
    SCOPED_TRACE(flags);
    const Scratch folder;
    const Outcome outcome =
        run(Command{lbrsim_path(), "record"} + split(flags, ' ') + Command{"--"} + kEveryKind,
            {.directory = folder.path()});
    EXPECT_EQ(outcome.status, 125);
    EXPECT_NE(outcome.err.find(cause), std::string::npos) << outcome.err;
    EXPECT_EQ(outcome.out, "");
    EXPECT_FALSE(exists(folder.path("perf.data")));
  }
}

}  // namespace
}  // namespace lbrsim::test
