#include <gtest/gtest.h>

#include <algorithm>

#include "tests/end_to_end/oracle.hpp"
#include "tests/end_to_end/presets.hpp"
#include "tests/end_to_end/recording.hpp"

namespace lbrsim::test {
namespace {

// The calls open at each position, outermost first, of which at most `capacity` are remembered.
std::vector<Trace> open_calls(const Trace& trace, const Positions& positions,
                              std::size_t capacity) {
  std::vector<Trace> stacks;
  Trace stack;
  for (std::size_t at = 0; stacks.size() < positions.size(); ++at) {
    if (at == positions[stacks.size()]) stacks.push_back(stack);
    if ((trace[at].kind & (kCall | kIndirectCall)) != 0) stack.push_back(trace[at]);
    if (trace[at].kind == kReturn && !stack.empty()) stack.pop_back();
    if (stack.size() > capacity) stack.erase(stack.begin());
  }
  return stacks;
}

void expect_native_stacks(const Command& program) {
  const Trace trace = trace_natively(program);
  for (const Preset& preset : kPresets) {
    if (!preset.call_stack) continue;
    SCOPED_TRACE(preset.name);
    const Recording recording =
        record(preset.flag() + " --call-graph lbr -e instructions:upp -c 67", program);
    const Positions positions = locate(recording.samples, trace, kInstructions, 67);
    const std::vector<Trace> truth = open_calls(trace, positions, trace.size());
    const std::vector<Trace> held = open_calls(trace, positions, preset.depth);
    u64 complete = 0;
    for (std::size_t at = 0; at < positions.size(); ++at) {
      const std::vector<PerfEntry>& entries = recording.samples[at].entries;
      ASSERT_TRUE(
          std::equal(entries.begin(), entries.end(), held[at].rbegin(), held[at].rend(), same_edge))
          << "sample " << at;
      complete += held[at].size() == truth[at].size();
    }
    EXPECT_NEAR(recording.stats.real("accuracy.complete_stacks"),
                static_cast<double>(complete) / positions.size(), 1e-9);
    EXPECT_EQ(recording.stats.count("stacks.cut_by_depth"), positions.size() - complete);
    EXPECT_EQ(recording.stats.count("stacks.stale"), 0);
  }
}

TEST(CallStacks, SurviveZeroLengthCallsSystemCallsAndInterrupts) {
  expect_native_stacks(workload("branch_kinds rounds=700"));
}

TEST(CallStacks, KeepTheInnermostCallsWhenTheTosWraps) {
  expect_native_stacks(workload("recursion rounds=20 depth=45 work=4"));
}

TEST(CallStacks, GoStaleAfterALongJump) {
  const Recording recording =
      record("--call-graph lbr -e instructions:upp -c 1009", workload("long_jump work=25000"));
  EXPECT_NEAR(recording.stats.real("accuracy.complete_stacks"), 0.5, 0.02);
  EXPECT_NEAR(recording.stats.real("stacks.stale"), recording.samples.size() / 2.0, 2);
  EXPECT_EQ(recording.stats.count("stacks.cut_by_depth"), 0);
}

TEST(CallStacks, PerfStitchesThemBeyondTheDepth) {
  const Recording recording = record("--call-graph lbr -e instructions:u -c 499",
                                     workload("recursion rounds=1 depth=51 work=500"));
  std::vector<std::string> whole;
  for (int turn = 0; turn < 17; ++turn) whole.insert(whole.end(), {"third", "second", "first"});
  whole.insert(whole.end(), {"workload", "start"});

  const auto longest = [&](const Command& flags) {
    std::vector<std::string> found;
    for (const auto& chain : read_call_chains(recording.perf_data(), flags)) {
      if (chain.size() >= found.size()) found = chain;
    }
    return found;
  };
  EXPECT_EQ(longest({"--stitch-lbr"}), whole);
  whole.resize(33);
  EXPECT_EQ(longest({}), whole);
}

TEST(CallStacks, AmdsLbrCanBeGivenTheMode) {
  const Recording recording = record("--cpu zen4 --set lbr.call_stack=true --call-graph lbr -c 499",
                                     workload("recursion rounds=50 depth=9"));
  EXPECT_GT(recording.entries(), 3 * recording.samples.size());
  EXPECT_EQ(recording.stats.real("accuracy.complete_stacks"), 1);
}

}  // namespace
}  // namespace lbrsim::test
