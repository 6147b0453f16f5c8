// The measures of accuracy, worked out again from perf's samples and the host's trace.
#include <gtest/gtest.h>

#include <map>

#include "tests/end_to_end/native_trace.hpp"
#include "tests/end_to_end/recording.hpp"

namespace lbrsim::test {
namespace {

using Profile = std::map<std::pair<u64, u64>, double>;

TEST(Accuracy, OverlapIsWhatPerfAndTheHostGive) {
  const Command program = workload("interpreter rounds=10 length=200");
  const Trace trace = trace_natively(program);
  for (const auto& [filter, kinds] : {std::pair{"any", kTaken}, std::pair{"cond", kConditional},
                                      std::pair{"ind_jmp", kIndirectJump}}) {
    const Trace branches = only(trace, kinds);
    Profile truth;
    for (const Step& step : branches) truth[{step.from, step.to}] += 1.0 / branches.size();

    for (const std::string depth : {"1", "5", "32"}) {
      SCOPED_TRACE(filter + (" " + depth));
      const Recording recording =
          record("-c 701 --set lbr.depth=" + depth + " -j u," + filter, program);
      const double share = 1.0 / recording.entries();
      Profile sampled;
      for (const PerfSample& sample : recording.samples) {
        for (const PerfEntry& entry : sample.entries) sampled[{entry.from, entry.to}] += share;
      }
      double overlap = 0;
      for (const auto& [edge, weight] : sampled) overlap += std::min(weight, truth.at(edge));
      EXPECT_NEAR(recording.stats.real("accuracy.edge_overlap"), overlap, 1e-9);
      EXPECT_NEAR(recording.stats.real("accuracy.edge_coverage"),
                  static_cast<double>(sampled.size()) / truth.size(), 1e-9);
    }
  }
}

// A round has 64 edges. In step with it, every sample shows the same 8.
TEST(Accuracy, JitterCuresAPeriodInStepWithALoop) {
  const Command program = workload("flat_code rounds=20000 blocks=63");
  const std::string flags = "-b -e taken-branches:u -c 640 --set lbr.depth=8";
  const Recording in_step = record(flags, program);
  EXPECT_NEAR(in_step.stats.real("accuracy.edge_overlap"), 8.0 / 64, 0.005);
  const Recording jittered = record(flags + " --set sampling.jitter=0.1", program);
  EXPECT_GT(jittered.stats.real("accuracy.edge_overlap"), 0.95);
  EXPECT_NEAR(jittered.samples.size(), in_step.samples.size(), 20);
}

}  // namespace
}  // namespace lbrsim::test
