// The answers that docs/workloads.md gives for the synthetic workloads, on the host CPU.
#include <gtest/gtest.h>

#include <algorithm>

#include "tests/end_to_end/native_trace.hpp"
#include "tests/end_to_end/recording.hpp"

namespace lbrsim::test {
namespace {

// What lies between the runtime's first call, which is to `workload`, and that call's return.
Trace trace_workload(const std::string& words) {
  const Trace trace = trace_natively(workload(words));
  const auto call = std::ranges::find(trace, kCall, &Step::kind);
  constexpr u64 kCallBytes = 5;
  return {call + 1, std::ranges::find(call, trace.end(), call->from + kCallBytes, &Step::to)};
}

TEST(Workloads, TakeTheBranchesThatTheyAreBuiltTo) {
  struct Case {
    const char* words;
    Kinds kinds;
    u64 expected;
  };
  for (const auto& [words, kinds, expected] : {
           Case{"loop_nest outer=3 middle=5 inner=7", kTaken, 3 * 5 * 7 - 1},
           Case{"interpreter rounds=3 length=50", kIndirectJump, 3 * 50},
           Case{"recursion rounds=3 depth=11 work=2", kCall, 3 * 11},
           Case{"virtual_calls rounds=3 objects=50", kIndirectCall, 3 * 50},
           Case{"flat_code rounds=3 blocks=50", kJumps, 3 * (50 + 1)},
           Case{"zero_length_calls rounds=7 calls=4", kZeroLengthCall, 7},
           Case{"zero_length_calls rounds=7 calls=4", kCall, 7 * 4},
           Case{"system_calls rounds=7 branches=5", kSystemCall, 7},
           Case{"system_calls rounds=7 branches=5", kTaken, 7 * 5 - 1},
           Case{"ping_pong rounds=7 branches=5 depth=4", kSystemCall, 7},
           Case{"ping_pong rounds=7 branches=5 depth=4", kCall, 4},
           Case{"coin_flips rounds=50", kConditional | kNotTaken, 2 * 50},
           Case{"long_jump work=2 depth=6", kCall, 2 + 6},
           Case{"long_jump work=2 depth=6", kReturn, 2},
       }) {
    EXPECT_EQ(count(trace_workload(words), kinds), expected) << words;
  }
}

TEST(Workloads, BranchKindsHasThemAll) {
  const Trace trace = trace_workload("branch_kinds rounds=200");
  for (Kinds kind = kNoBranch; kind <= kSystemCall; kind <<= 1) {
    EXPECT_GT(count(trace, kind), 0) << kind;
  }
}

TEST(Workloads, RefuseBadParameters) {
  for (const std::string argument : {"block=5", "blocks", "blocks=", "blocks=0", "blocks=5x",
                                     "blocks=32769", "rounds=99999999999999999999"}) {
    const Outcome outcome = run(workload("flat_code " + argument));
    EXPECT_EQ(outcome.status, 2) << argument;
    EXPECT_NE(outcome.err.find("blocks, at most 32768"), std::string::npos) << outcome.err;
  }
}

}  // namespace
}  // namespace lbrsim::test
