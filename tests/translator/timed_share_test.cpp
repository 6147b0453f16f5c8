// `simulation.timed_share`, against runs that are timed throughout.
#include "tests/support/perf.hpp"
#include "tests/support/recorder.hpp"
#include "tests/support/results.hpp"

namespace lbrsim::test {
namespace {

class TimedShare : public Recorder {
 protected:
  Stats measure(const Command& program, const Command& flags) const {
    const Command fixed{
        "-b",    "--stats",          results.path("stats.json"), "--set", "os.epoch=2000000000",
        "--set", "simulation.seed=1"};
    const Outcome outcome = record(program, fixed + flags);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return Stats::read(results.path("stats.json"));
  }

  static double cycles(const Stats& stats) {
    return stats.real("cycles.user") + stats.real("cycles.kernel");
  }

  const Command gzip{"gzip", "-9", "-c", build_path("workloads/suite/text-64k.txt")};
  const Command tenth{"--set", "simulation.timed_share=0.1", "--set",
                      "simulation.timed_window=40000"};
};

TEST_F(TimedShare, EstimatesTheCyclesOfAWholeRun) {
  const Stats whole = measure(gzip, {});
  EXPECT_FALSE(whole.flag("cycles.is_estimate"));
  EXPECT_TRUE(whole.is_null("cycles.error"));

  const Stats sampled = measure(gzip, tenth);
  EXPECT_TRUE(sampled.flag("cycles.is_estimate"));
  EXPECT_EQ(sampled.count("instructions.user"), whole.count("instructions.user"));
  EXPECT_EQ(sampled.count("branches.taken"), whole.count("branches.taken"));
  EXPECT_NEAR(cycles(sampled), cycles(whole), 0.1 * cycles(whole));
  EXPECT_GT(sampled.real("cycles.error"), 0);
  EXPECT_LT(sampled.real("cycles.error"), 0.15 * cycles(whole));
  EXPECT_NEAR(sampled.real("cost.overhead"), whole.real("cost.overhead"),
              0.15 * whole.real("cost.overhead"));
  // The windows lie closer together at the start of a run.
  const double share = sampled.real("instructions.timed") / sampled.real("instructions.user");
  EXPECT_THAT(share, testing::AllOf(testing::Gt(0.095), testing::Lt(0.15)));
}

// The first table fits the last cache, though no window sees much of it. The second does not.
TEST_F(TimedShare, FindsTheCachesAsTheGapsLeftThem) {
  const Command small_caches{"--set", "core.l2.size=64", "--set", "core.l3.size=1024"};
  for (const std::string slots : {"1 << 15", "1 << 17"}) {
    const Command program{"lua5.4", "-e",
                          "local n, t, x = " + slots +
                              ", {}, 1; for i = 1, n do t[i] = i end; for i = 1, 300000 do "
                              "x = (x * 1103515245 + 12345) & 0x7FFFFFFF; "
                              "local _ = t[(x >> 12) % n + 1] end"};
    const Stats whole = measure(program, small_caches);
    const Stats sampled = measure(program, small_caches + tenth);
    EXPECT_NEAR(sampled.real("mpki.l3"), whole.real("mpki.l3"), 0.1 * whole.real("mpki.l2"))
        << slots;
  }
}

TEST_F(TimedShare, LeavesUntimedEntriesWithoutCycles) {
  measure(gzip, tenth + Command{"-e", "instructions:u", "-c", "20011"});
  double timed = 0;
  const std::vector<PerfSample> samples = read_samples(results.path("perf.data"));
  for (const PerfSample& sample : samples) {
    timed +=
        std::ranges::any_of(sample.entries, [](const auto& entry) { return entry.cycles != 0; });
  }
  // Half of each window only warms up.
  EXPECT_NEAR(timed / static_cast<double>(samples.size()), 0.06, 0.025);
}

// The caches are small, so that each line that a gap uses has an effect.
TEST_F(TimedShare, IsTheSameInterpretedAndForEveryQuantum) {
  const Command flags = tenth + Command{"--set", "core.l2.size=64", "--set", "core.l3.size=256"};
  for (const Command& program :
       {Command{"lua5.4", build_path("workloads/suite/calculator.lua"), "30"},
        Command{guest_path("random_programs"), "1", "8", "150"},
        Command{"sh", "-c", "gzip -c " + gzip.back() + " | gzip -d | sort | cksum"}}) {
    const Stats first = measure(program, flags);
    const std::vector<PerfSample> samples = read_samples(results.path("perf.data"));
    for (const char* change : {"simulation.translate_after=0", "simulation.translate_after=2",
                               "simulation.quantum=977"}) {
      SCOPED_TRACE(program[0] + " " + change);
      EXPECT_EQ(measure(program, flags + Command{"--set", change}).all(), first.all());
      EXPECT_TRUE(read_samples(results.path("perf.data")) == samples);
    }
  }
}

// The windows and the gaps run different translations of the same code.
TEST_F(TimedShare, LeavesTheExactProfileAsItIs) {
  const auto profile = [&](const Command& flags) {
    const Outcome outcome =
        record({"lua5.4", build_path("workloads/suite/calculator.lua"), "30"},
               flags + Command{"-b", "--exact-profile", results.path("exact"), "--set",
                               "os.epoch=2000000000", "--set", "simulation.seed=1"});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return read_file(results.path("exact"));
  };
  const std::string interpreted = profile(tenth + Command{"--set", "simulation.translate_after=0"});
  EXPECT_FALSE(interpreted.empty());
  EXPECT_TRUE(profile(tenth) == interpreted);
}

TEST_F(TimedShare, RefusesWhatOnlyTheWindowsWouldShow) {
  for (const Command& flags :
       {Command{"-e", "branch-misses:u"}, Command{"--set", "trace.vcd=" + results.path("vcd")}}) {
    const Outcome outcome = record({"true"}, tenth + flags);
    EXPECT_NE(outcome.status, 0);
    EXPECT_THAT(outcome.err, testing::HasSubstr("simulation.timed_share"));
  }
}

}  // namespace
}  // namespace lbrsim::test
