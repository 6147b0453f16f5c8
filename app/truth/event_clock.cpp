#include "app/truth/event_clock.hpp"

#include <array>
#include <utility>

namespace lbrsim::truth {
namespace {

// The events between two branches, and that of the second branch itself.
struct Step {
  u64 between;
  bool own;
};

}  // namespace

void EventClock::advance(std::span<const RetiredBranch> branches, bool counting, u64* before) {
  const std::array<u64, 2> masks{-u64{counting && event_.kernel}, -u64{counting && event_.user}};
  u64 now = now_, cycle = cycle_, instructions = instructions_;
  const auto count = [&](auto step_to) {
    for (const RetiredBranch& branch : branches) {
      const Step step = step_to(branch);
      *before++ = now += step.between & masks[branch.from_user];
      now += step.own & masks[branch.from_user];
    }
  };
  const auto count_those = [&](auto is_event) {
    count([&](const RetiredBranch& branch) { return Step{0, is_event(branch)}; });
  };

  switch (event_.event) {
    case Event::cycles:
      count([&](const RetiredBranch& branch) {
        // The kernel takes an interrupt only while it is halted.
        const bool was_halted = branch.kind == BranchKind::interrupt && !branch.from_user;
        const u64 elapsed = branch.cycle - std::exchange(cycle, branch.cycle);
        return Step{was_halted ? 0 : elapsed, false};
      });
      break;
    case Event::instructions:
      count([&](const RetiredBranch& branch) {
        const bool own = is_instruction(branch.kind);
        const u64 all = branch.instructions - std::exchange(instructions, branch.instructions);
        return Step{all - own, own};
      });
      break;
    case Event::branches:
      count_those([](const RetiredBranch& branch) { return is_instruction(branch.kind); });
      break;
    case Event::branch_misses:
      count_those([](const RetiredBranch& branch) { return branch.mispredicted; });
      break;
    case Event::taken_branches:
      count_those([](const RetiredBranch& branch) { return branch.taken > is_far(branch.kind); });
      break;
    case Event::zero_length_calls:
      count_those(
          [](const RetiredBranch& branch) { return branch.kind == BranchKind::zero_length_call; });
      break;
  }
  now_ = now;
  cycle_ = cycle;
  instructions_ = instructions;
}

void EventClock::advance(const Legs& legs, bool counting) {
  if (legs.branches == 0) return;
  const u64 mask = -u64{counting && (legs.user ? event_.user : event_.kernel)};
  switch (event_.event) {
    case Event::cycles:
    case Event::instructions: {
      const RetiredBranch last = legs.last_branch();
      u64 before = 0;
      return advance({&last, 1}, counting, &before);
    }
    case Event::branches: now_ += legs.branches & mask; break;
    case Event::branch_misses: now_ += legs.mispredicted_branches() & mask; break;
    case Event::taken_branches: now_ += legs.taken_branches & mask; break;
    case Event::zero_length_calls: break;
  }
}

}  // namespace lbrsim::truth
