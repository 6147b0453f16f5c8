#include "app/truth/call_stack.hpp"

#include <algorithm>
#include <utility>

namespace lbrsim::truth {

void CallStack::follow(const RetiredBranch& branch, Process& process) {
  if (may_switch_stacks(branch)) switch_stacks(branch, process.parked);
  arrive(branch.stack_pointer, branch.stack_pointer + (is_call(branch.kind) ? kSlotBytes : 0));

  if (branch.kind == BranchKind::call || branch.kind == BranchKind::indirect_call) {
    const AddressSpace& space = process.space();
    const u64 hash = edge_hash(space.locate(branch.from), space.locate(branch.to));
    frames_.push_back({.call = {branch.from, branch.to},
                       .return_address = branch.from + branch.length,
                       .slot = branch.stack_pointer,
                       .context = context_hash(context(), hash)});
    private_lbr_.push(frames_.back().call);
  } else if (branch.kind == BranchKind::ret) {
    private_lbr_.pop();
  }
}

// Of a conditional branch or a direct jump, only the stack pointer matters.
void CallStack::follow(const Legs& legs, Process& process, u64* contexts) {
  const u64* stack_pointer = legs.stack_pointers;
  for (const LegId id : legs.ids) {
    const Leg& leg = legs[id];
    const bool ends_simply = id.taken() <= BranchKind::jump;
    for (unsigned left = leg.branches - (ends_simply ? 0 : 1); left > 0; --left, ++stack_pointer) {
      arrive(*stack_pointer, *stack_pointer);
      if (contexts != nullptr) *contexts++ = context();
    }
    if (ends_simply) continue;
    const BranchSite& site = leg.sites[leg.branches - 1];
    follow({.from = site.from,
            .to = leg.to,
            .stack_pointer = *stack_pointer++,
            .kind = site.kind,
            .length = site.length},
           process);
    if (contexts != nullptr) *contexts++ = context();
  }
}

[[gnu::always_inline]] inline void CallStack::arrive(u64 stack_pointer, u64 before_call) {
  last_stack_pointer_ = stack_pointer;
  if (!handlers_.empty()) leave_handlers(before_call);
  if (!frames_.empty() && frames_.back().slot < before_call) unwind_to(before_call);
}

// Code comes to another stack by a return or an indirect jump, having loaded the stack pointer.
bool CallStack::may_switch_stacks(const RetiredBranch& branch) const {
  if (branch.kind != BranchKind::ret && branch.kind != BranchKind::indirect_jump) return false;
  if (branch.stack_pointer == last_stack_pointer_ || !handlers_.empty()) return false;
  return frames_.empty() || branch.stack_pointer - frames_.back().slot > kSlotBytes;
}

void CallStack::switch_stacks(const RetiredBranch& branch, ParkedStacks& parked) {
  constexpr u64 kUsualFrame = 4096, kLargestFrame = 8 << 20;
  const u64 stack_pointer = branch.stack_pointer;
  const auto move_to = [&](Frames other) { parked.park(std::exchange(frames_, std::move(other))); };
  if (auto resumed = parked.take_by_return(stack_pointer, branch.to)) {
    return move_to(std::move(*resumed));
  }
  const u64 top = frames_.empty() ? last_stack_pointer_ : frames_.back().slot;
  if (stack_pointer + kUsualFrame > last_stack_pointer_ && stack_pointer < top + kUsualFrame) {
    return;
  }

  if (std::ranges::find(frames_, stack_pointer - kSlotBytes, &Frame::slot) == frames_.end()) {
    if (auto resumed = parked.take_by_frame(stack_pointer, frames_)) {
      return move_to(std::move(*resumed));
    }
    // A jump may also follow a large allocation, or be a longjmp past one.
    const bool may_be_this_stack = branch.kind == BranchKind::indirect_jump && !frames_.empty() &&
                                   stack_pointer + kLargestFrame > last_stack_pointer_ &&
                                   stack_pointer <= frames_.front().slot;
    if (!may_be_this_stack) return move_to({});
  }
  // What looks like unwinding may yet be a coroutine's yield.
  if (stack_pointer > top) parked.park(frames_);
}

void CallStack::diverted(u64 stack_pointer) {
  if (leave_handlers(stack_pointer) || frames_.empty()) return;
  u64 above = 0;
  for (const Frame& frame : frames_) {
    if (frame.slot < stack_pointer) above = std::max(above, frame.slot + kSlotBytes);
  }
  // The handler's own return, to the code that calls sigreturn, pops one slot.
  handlers_.push_back({frames_.size(), above, stack_pointer + kSlotBytes});
}

void CallStack::drop_frames() {
  frames_.clear();
  handlers_.clear();
}

bool CallStack::leave_handlers(u64 stack_pointer) {
  const std::size_t before = handlers_.size();
  while (!handlers_.empty() &&
         (stack_pointer <= handlers_.back().above || stack_pointer > handlers_.back().up_to)) {
    frames_.resize(handlers_.back().frames_beneath);
    handlers_.pop_back();
  }
  return handlers_.size() != before;
}

void CallStack::unwind_to(u64 stack_pointer) {
  const std::size_t floor = handlers_.empty() ? 0 : handlers_.back().frames_beneath;
  while (frames_.size() > floor && frames_.back().slot < stack_pointer) frames_.pop_back();
}

void CallStack::take_snapshot(u32 lbr_depth, StackSnapshot& snapshot) const {
  snapshot.depth = frames_.size();
  snapshot.overflowed = private_lbr_.read(lbr_depth, snapshot.private_lbr);
  snapshot.innermost.clear();
  for (auto frame = frames_.rbegin();
       frame != frames_.rend() && snapshot.innermost.size() < lbr_depth; ++frame) {
    snapshot.innermost.push_back(frame->call);
  }
}

}  // namespace lbrsim::truth
