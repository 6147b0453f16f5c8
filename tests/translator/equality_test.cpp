// Translation changes speed and nothing else. The interpreter is the reference for samples and
// statistics, and the host for what the programs print.
#include <algorithm>

#include "tests/support/perf.hpp"
#include "tests/support/recorder.hpp"
#include "tests/support/results.hpp"

namespace lbrsim::test {
namespace {

class Translated : public Recorder, public testing::WithParamInterface<std::string> {
 protected:
  struct Result {
    std::string output;
    std::vector<PerfSample> samples;
    std::string profile;
    std::map<std::string, std::string> stats;
  };

  // `--stats` makes the truth answer more questions, which take another way through it.
  Result simulate(const Command& program, Command flags, bool with_stats) const {
    const Scratch scratch;
    flags = flags + Command{"--set", GetParam(),          "--set", "os.epoch=2000000000",
                            "--set", "simulation.seed=1", "-o",    scratch.path("perf.data")};
    flags = flags + (with_stats ? Command{"--stats", scratch.path("stats.json")}
                                : Command{"--exact-profile", scratch.path("exact")});
    const Outcome outcome =
        run(Command{lbrsim_path(), "record", "-q"} + flags + Command{"--"} + program,
            {.directory = suite});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    Result result{outcome.out, read_samples(scratch.path("perf.data"))};
    if (with_stats) result.stats = Stats::read(scratch.path("stats.json")).all();
    if (!with_stats) result.profile = read_file(scratch.path("exact"));
    return result;
  }

  void expect_as_interpreted(const Command& program, const Command& flags,
                             const std::vector<Command>& variants, bool with_stats) const {
    const Result expected =
        simulate(program, flags + Command{"--set", "simulation.translate_after=0"}, with_stats);
    EXPECT_TRUE(expected.output == run(program, {.directory = suite}).out);
    EXPECT_GE(expected.samples.size(), 20);
    for (const Command& variant : variants) {
      SCOPED_TRACE(testing::PrintToString(program + flags + variant));
      const Result got = simulate(program, flags + variant, with_stats);
      EXPECT_TRUE(got.output == expected.output);
      EXPECT_TRUE(got.samples == expected.samples);
      EXPECT_TRUE(got.profile == expected.profile);
      EXPECT_EQ(got.stats, expected.stats);
    }
  }

  static Command variant(unsigned translate_after, u64 quantum) {
    return {"--set", "simulation.translate_after=" + std::to_string(translate_after), "--set",
            "simulation.quantum=" + std::to_string(quantum)};
  }

  const std::string suite = build_path("workloads/suite");
};

TEST_P(Translated, RandomProgramsThatFaultAndRewriteThemselves) {
  for (const bool with_stats : {false, true}) {
    expect_as_interpreted({guest_path("random_programs"), with_stats ? "1" : "101", "8", "150"},
                          {"-b", "-c", "20011"},
                          {variant(1, 10'000'000), variant(20, 30'011), variant(3, 211)},
                          with_stats);
  }
}

TEST_P(Translated, TheSuite) {
  for (const Command& program :
       {Command{"gzip", "-9", "-c", "text-16k.txt"}, Command{"xz", "-1", "-c", "text-16k.txt"},
        Command{"lua5.4", "calculator.lua", "30"},
        Command{"sqlite3", ":memory:", ".parameter set @size 200", ".read orders.sql"}}) {
    expect_as_interpreted(program, {"-b"}, {variant(2, 1'000'000)}, program[0] == "lua5.4");
  }
}

TEST_P(Translated, EveryKindOfRecording) {
  const Command program{"lua5.4", "calculator.lua", "10"};
  for (const Command& flags :
       {Command{"--call-graph", "lbr", "-c", "30011"}, Command{"-j", "any_call,u", "-c", "30011"},
        Command{"-j", "any,u,k", "-e", "instructions", "-c", "30011"},
        Command{"-b", "-e", "taken-branches:u", "-c", "5003", "--set", "lbr.depth=256"}}) {
    expect_as_interpreted(program, flags, {variant(2, 1'000'000)}, flags[0] == "--call-graph");
  }
}

// The limit of the edge overlap weighs each entry by the events for which the LBR held it.
TEST_P(Translated, StatisticsForEveryEventAndThroughSwitches) {
  const Command pipeline{"sh", "-c", "gzip -c text-8k.txt | gzip -d | cksum"};
  for (const Command& flags :
       {Command{"-b", "-e", "instructions:u"}, Command{"-b", "-e", "branches:u"},
        Command{"-j", "any_call,u", "-e", "taken-branches:u"},
        Command{"-j", "any,u,k", "-e", "cycles"},
        Command{"-b", "--set", "lbr.filter=none", "--set", "driver.context_switch=tos_mark"}}) {
    expect_as_interpreted(pipeline, flags + Command{"-c", "5003", "--set", "os.timeslice=100000"},
                          {variant(2, 1'000'000)}, true);
  }
}

TEST_P(Translated, CallingContextsOfStacksThatUnwind) {
  for (const Command& program : {Command{"lua5.4", "-e", "for i = 1, 3000 do pcall(error) end"},
                                 Command{guest_path("dropped_frame")}}) {
    expect_as_interpreted(program, {"--call-graph", "lbr", "-c", "10007"}, {variant(2, 1'000'000)},
                          true);
  }
}

// Without `--stats`, only the summary scores the stacks.
TEST_P(Translated, CallStacksThroughFaultsAndSignals) {
  const auto summary = [&](unsigned translate_after) {
    const Scratch scratch;
    const std::string said =
        run_ok(Command{lbrsim_path(), "record", "--call-graph", "lbr", "-c", "20011", "--set",
                       GetParam(), "--set", "os.epoch=2000000000", "--set", "simulation.seed=1"} +
                   variant(translate_after, 1'000'000) +
                   Command{"--", "sh", "-c",
                           guest_path("random_programs") + " 7 3 150; lua5.4 " + suite +
                               "/calculator.lua 10"},
               {.directory = scratch.path()})
            .err;
    return std::pair(said.substr(said.find('\n')), read_samples(scratch.path("perf.data")));
  };
  const auto interpreted = summary(0), translated = summary(2);
  EXPECT_NE(interpreted.first.find("stacks"), std::string::npos) << interpreted.first;
  EXPECT_EQ(translated.first, interpreted.first);
  EXPECT_TRUE(translated.second == interpreted.second);
}

TEST_P(Translated, ProcessesThatShareAddresses) {
  expect_as_interpreted({"sh", "-c", "gzip -c text-8k.txt | gzip -d | sort | uniq -c | cksum"},
                        {"-b", "-c", "30011", "--set", "os.timeslice=100000"},
                        {variant(2, 1'000'000)}, false);
}

// The host may give such a flag another value than the interpreter does.
TEST_P(Translated, AnUndefinedFlagKeepsItsValueAcrossTheEndOfAWindow) {
  EXPECT_GE(simulate({guest_path("undefined_flags")}, {"-b", "-c", "5003"}, false).samples.size(),
            500);
}

INSTANTIATE_TEST_SUITE_P(Cores, Translated,
                         testing::Values("core.model=functional", "core.model=out_of_order"),
                         [](const auto& test) {
                           return test.param.substr(test.param.find('=') + 1);
                         });

// The timing code has each of these settings built into it.
class TimingCode : public Translated {};

TEST_P(TimingCode, GivesThePipelinesCycles) {
  expect_as_interpreted({guest_path("random_programs"), "201", "4", "100"}, {"-b", "-c", "20011"},
                        {variant(1, 10'000'000)}, true);
  expect_as_interpreted({"lua5.4", "calculator.lua", "5"}, {"-b", "-c", "30011"},
                        {variant(2, 10'000'000)}, true);
}

INSTANTIATE_TEST_SUITE_P(
    Settings, TimingCode,
    testing::Values("core.model=in_order", "core.timing=haswell", "core.timing=sapphirerapids",
                    "core.timing=zen4", "core.reorder_buffer=8", "core.scheduler=8",
                    "core.load_queue=2", "core.store_queue=1", "core.fetch_queue=8",
                    "core.uop_cache.size=0", "core.taken_branch_cycles=0", "core.l1d.size=1",
                    "core.tlb.data=2", "core.l1d.ways=16", "core.l2.size=64", "core.l2.latency=1",
                    "core.divider.bits_per_cycle=1", "predictor.direction=gshare"),
    [](const auto& test) {
      std::string name = test.param;
      std::ranges::replace_if(
          name, [](char letter) { return letter == '.' || letter == '='; }, '_');
      return name;
    });

}  // namespace
}  // namespace lbrsim::test
