#include <gtest/gtest.h>

#include "app/analysis/cost_meter.hpp"
#include "models/kernel/image.hpp"
#include "tests/app/analysis/script.hpp"

namespace lbrsim::analysis {
namespace {

using namespace kernel::branch_filter;
using enum BranchKind;

constexpr u64 kHead = 0x100, kBack = 0x140;

void spin(Script& run, int branches) {
  for (int index = 0; index < branches; ++index) run.take(jump, kBack, kHead);
}

// The first task makes `before` branches, another makes 20 at the same addresses, and the first
// makes `after`.
void interleave(Script& run, int before, int after) {
  run.start_task(101, "/bin/first");
  spin(run, before);
  run.switch_to(101, kHead);
  spin(run, 20);
  run.switch_to(Script::kFirstTask, kHead);
  spin(run, after);
}

TEST(Entries, AreForeignByWhoMadeThemAndNotByAddress) {
  Script run(kAny, 8, kHead);
  interleave(run, 20, 3);
  run.sample(8);
  const Statistics result = run.finish();
  EXPECT_EQ(result.samples.foreign_entries, 5);
  EXPECT_EQ(result.samples.mean_useful_entries, 3.0);
  EXPECT_EQ(result.samples.lost_entries, 5);
  EXPECT_EQ(result.samples.discarded_entries, 0);
  EXPECT_EQ(result.samples.mean_span_cycles, 2.0 * Script::kCyclesPerBranch);
  EXPECT_EQ(result.samples.mean_span_instructions, 2.0 * Script::kInstructionsPerBranch);
  EXPECT_EQ(result.cost.switches, 2);
}

TEST(Entries, AFlushLosesOnlyWhatTheTaskHadMade) {
  Script run(kAny, 8, kHead);
  interleave(run, 2, 3);
  run.sample(3);
  const SampleStatistics samples = run.finish().samples;
  EXPECT_EQ(samples.foreign_entries, 0);
  EXPECT_EQ(samples.lost_entries, 2);
  EXPECT_EQ(samples.discarded_entries, 0);
}

TEST(Entries, AWrappedMarkDiscardsWhatIsStillThere) {
  Script run(kAny, 8, kHead);
  interleave(run, 0, 35);
  run.sample(35 % 32);
  EXPECT_EQ(run.finish().samples.discarded_entries, 8 - 35 % 32);
}

TEST(Entries, RestoredOnesAreOwnAndFilteredOnesAreNotLost) {
  Script run(kAny, 3, kHead);
  interleave(run, 20, 0);
  const EntryOrigin restored{kBack, kHead, run.cycle, 0};
  run.deliver({{kBack, kHead, 0}}, {restored, restored, restored});
  const Statistics result = run.finish();
  EXPECT_EQ(result.samples.entries_read, 3);
  EXPECT_EQ(result.samples.entries, 1);
  EXPECT_EQ(result.samples.foreign_entries, 0);
  EXPECT_EQ(result.samples.lost_entries, 0);
  EXPECT_EQ(result.cost.sample_bytes, 48 + 24);
  EXPECT_FALSE(result.accuracy.mispredict_rate_error) << "the entry has neither flag";
}

TEST(Entries, ADuplicateIsNotUseful) {
  Script run(kAny, 2, kHead);
  spin(run, 1);
  const EntryOrigin origin{kBack, kHead, run.cycle, 8};
  run.deliver({{kBack, kHead, 0}, {kBack, kHead, 0}}, {origin, origin});
  EXPECT_EQ(run.finish().samples.mean_useful_entries, 1.0);
}

TEST(Entries, KernelAddressesCountOnlyUnderAUserFilter) {
  for (const u64 rings : {kUser, kUser | kKernel}) {
    Script run(kAny | rings, 4, kHead);
    run.deliver({{kKernelText, kHead, 0}, {~u64{0}, kHead, 0}, {kBack, kHead, 0}});
    EXPECT_EQ(run.finish().samples.kernel_addresses, rings == kUser ? Count(1) : Count());
  }
}

class Stacks : public testing::Test {
 protected:
  static constexpr u64 kFrameBytes = 32;

  static kernel::BranchEntry entry(u64 function) { return {function << 8, (function << 8) + 16}; }

  void enter(u64 function) {
    run.stack_pointer -= kFrameBytes;
    run.take(call, entry(function).from, entry(function).to);
  }

  void leave() {
    run.stack_pointer += 8;
    run.take(ret, kBack, kHead);
    run.stack_pointer += kFrameBytes - 8;
  }

  void jump_with_stack_at(u64 stack_pointer) {
    run.stack_pointer = stack_pointer;
    run.take(indirect_jump, kBack, kHead);
  }

  void divert(u64 to, u64 stack_pointer) {
    run.far(syscall, kBack, kKernelText);
    run.stack_pointer = stack_pointer;
    run.far(iret, kKernelText, to);
  }

  void sample(std::initializer_list<u64> innermost_first) {
    std::vector<kernel::BranchEntry> entries;
    for (const u64 function : innermost_first) entries.push_back(entry(function));
    run.deliver(entries);
  }

  // Complete, cut by depth, stale, lost.
  std::vector<u64> verdicts() {
    result = run.finish();
    const StackStatistics& stacks = result.stacks;
    return {*stacks.complete, *stacks.cut_by_depth, *stacks.stale, *stacks.lost};
  }

  Script run{kCallStack | kUser, 4, kHead};
  Statistics result;
};

TEST_F(Stacks, OverflowCutsThemEvenAfterTheyAreShallowAgain) {
  for (const u64 function : {1, 2, 3, 4}) enter(function);
  sample({4, 3, 2, 1});
  enter(5);
  sample({5, 4, 3, 2});
  leave();
  leave();
  sample({3, 2});
  EXPECT_EQ(verdicts(), (std::vector<u64>{1, 2, 0, 0}));
  EXPECT_EQ(result.accuracy.complete_stacks, 1.0 / 3);
  EXPECT_EQ(result.stacks.depth_histogram, (std::vector<u64>{0, 0, 0, 1, 1, 1}));
  EXPECT_FALSE(result.accuracy.edge_overlap);
}

TEST_F(Stacks, LongjmpClosesFramesAtOnce) {
  enter(1);
  const u64 saved = run.stack_pointer;
  enter(2);
  enter(3);
  jump_with_stack_at(saved);
  sample({3, 2, 1});
  enter(4);
  sample({4, 3, 2, 1});
  EXPECT_EQ(verdicts(), (std::vector<u64>{0, 0, 2, 0}));
  EXPECT_EQ(result.stacks.depth_histogram, (std::vector<u64>{0, 1, 1}));
}

TEST_F(Stacks, AZeroLengthCallOpensNoFrame) {
  enter(1);
  run.stack_pointer -= 8;
  run.take(zero_length_call, kHead, kHead + 5);
  sample({1});
  EXPECT_EQ(verdicts(), (std::vector<u64>{1, 0, 0, 0}));
}

TEST_F(Stacks, MissingFramesThatWouldHaveFittedAreLost) {
  for (const u64 function : {1, 2, 3}) enter(function);
  sample({3});
  EXPECT_EQ(verdicts(), (std::vector<u64>{0, 0, 0, 1}));
  EXPECT_EQ(result.samples.lost_entries, 2);
}

TEST_F(Stacks, SurviveSignalHandlersOnAnyStack) {
  enter(1);
  enter(2);
  const u64 interrupted = run.stack_pointer;
  for (const u64 handler_stack : {interrupted - 0x400, u64{0x1000}, u64{0x7F00'0000}}) {
    divert(0x900, handler_stack);
    enter(3);
    sample({3, 2, 1});
    leave();
    leave();  // To the code that calls sigreturn.
    divert(kHead, interrupted);
    jump_with_stack_at(interrupted);
    sample({2, 1});

    divert(0x900, handler_stack);
    enter(3);
    jump_with_stack_at(interrupted);  // siglongjmp.
    sample({2, 1});
  }
  EXPECT_EQ(verdicts(), (std::vector<u64>{9, 0, 0, 0}));
}

TEST_F(Stacks, AForkKeepsThemWhileANewThreadAndExecStartAfresh) {
  enter(1);
  run.far(syscall, kBack, kKernelText);
  run.analysis.task_forked(run.cycle, {101, 101}, {100, 100});
  run.analysis.task_forked(run.cycle, {100, 102}, {100, 100});
  run.switch_to(101, kBack + Script::kBranchBytes);
  sample({1});
  run.analysis.task_named(run.cycle, {101, 101}, "other", true);
  sample({});
  run.stack_pointer = 0x1000;
  run.switch_to(102, kBack + Script::kBranchBytes);
  enter(2);
  sample({2});
  EXPECT_EQ(verdicts(), (std::vector<u64>{3, 0, 0, 0}));
}

TEST(Cost, FollowsCallsTailCallsAndNestedTraps) {
  constexpr u64 kRead = 1, kFilter = 2, kOut = 3, kIn = 4, kOther = 5;
  struct Step {
    u64 cycle;
    BranchKind kind;
    u64 to = kOther;
  };
  CostMeter meter({kRead, kFilter, kOut, kIn});
  for (const auto& [cycle, kind, to] : std::initializer_list<Step>{
           {100, call, kOut},
           {130, ret},
           {200, call},
           {210, jump, kIn},
           {220, nmi},  // In the middle of the switch.
           {230, call, kRead},
           {240, call},
           {250, ret},
           {300, ret},
           {310, call, kFilter},
           {320, exception},
           {330, iret},
           {350, ret},
           {420, iret},
           {430, ret},
       }) {
    meter.follow({.to = to, .cycle = cycle, .kind = kind, .taken = true});
  }
  CostStatistics cost{.switches = 1};
  meter.report(cost, 1, 1250);
  EXPECT_EQ(cost.pmi_cycles, 420 - 220);
  EXPECT_EQ(cost.read_cycles, 300 - 230);
  EXPECT_EQ(cost.filter_cycles, 350 - 310);
  EXPECT_EQ(cost.switch_cycles, (130 - 100) + (220 - 210) + (430 - 420));
  EXPECT_EQ(cost.cycles_per_switch, 50.0);
  EXPECT_EQ(cost.overhead, 250.0 / 1000);
}

TEST(Cost, TheKernelHasEveryFunctionThatIsTimed) {
  const auto [read, filter, out, in] = DriverEntryPoints::find(kernel::kernel_image());
  for (const u64 address : {read, filter, out, in}) EXPECT_NE(address, kNever);
}

TEST(Cost, AnUntimedRunClaimsNoCycles) {
  Script run(kAny, 4, kHead, false);
  spin(run, 4);
  run.sample(4);
  const Statistics result = run.finish();
  EXPECT_FALSE(result.cost.pmi_cycles || result.cost.switch_cycles || result.cost.overhead ||
               result.samples.mean_span_cycles);
  EXPECT_EQ(result.accuracy.edge_overlap, 1.0);
}

}  // namespace
}  // namespace lbrsim::analysis
