#include "app/truth/call_stack.hpp"

#include <immintrin.h>

#include <algorithm>
#include <cstring>
#include <utility>

namespace lbrsim::truth {
namespace {

// For a leg's stack pointers, with no loop whose end the host would have to guess.
bool any_is_above(std::span<const u64> stack_pointers, u64 bound) {
  const auto four_from = [&](unsigned first) {
    using Four = u64 __attribute__((vector_size(4 * sizeof(u64))));
    Four four;
    std::memcpy(&four, stack_pointers.data() + first, sizeof four);
    return _mm256_movemask_pd(reinterpret_cast<__m256d>(four > bound)) << first;
  };
  static_assert(kMaxLegBranches < 8 && Legs::kSpareStackPointers >= 8);
  return ((four_from(0) | four_from(4)) & low_bits(stack_pointers.size())) != 0;
}

}  // namespace

[[gnu::always_inline]] inline void CallStack::arrive(u64 stack_pointer, u64 before_call) {
  last_stack_pointer_ = stack_pointer;
  if (!handlers_.empty()) leave_handlers(before_call);
  if (!frames_.empty() && frames_.back().slot < before_call) unwind_to(before_call);
}

// Inline, since a copy of a branch that was just written field by field would stall the host.
[[gnu::always_inline]] inline void CallStack::take(const BranchSite& site, u64 to,
                                                   u64 stack_pointer, Process& process) {
  const BranchKind kind = site.kind;
  if (may_switch_stacks(kind, stack_pointer)) {
    switch_stacks(kind, to, stack_pointer, process.parked);
  }
  arrive(stack_pointer, stack_pointer + (is_call(kind) ? kSlotBytes : 0));

  if (kind == BranchKind::call || kind == BranchKind::indirect_call) {
    const AddressSpace& space = process.space();
    const u64 inner = context_hash(context(), edge_hash(space.locate(site.from), space.locate(to)));
    frames_.emplace_back() = {.call = {site.from, to},
                              .return_address = site.from + site.length,
                              .slot = stack_pointer,
                              .context = inner};
    private_lbr_.push(site.from, to);
  } else if (kind == BranchKind::ret) {
    private_lbr_.pop();
  }
}

void CallStack::follow(const RetiredBranch& branch, Process& process) {
  take({.from = branch.from, .length = branch.length, .kind = branch.kind}, branch.to,
       branch.stack_pointer, process);
}

// Of a conditional branch or a direct jump, only the stack pointer matters, and seldom that.
[[gnu::flatten]] void CallStack::follow(const Legs& legs, Process& process, u64* contexts) {
  const u64* stack_pointer = legs.stack_pointers;
  for (const LegId id : legs.ids) {
    const Leg& leg = legs[id];
    const bool ends_simply = id.taken() <= BranchKind::jump;
    const std::span simple(stack_pointer, leg.branches - (ends_simply ? 0 : 1));
    stack_pointer += leg.branches;
    if (contexts == nullptr && handlers_.empty() && !frames_.empty() &&
        !any_is_above(simple, frames_.back().slot)) [[likely]] {
      const u64* const end = simple.data() + simple.size();
      if (end != legs.stack_pointers) last_stack_pointer_ = end[-1];
    } else {
      for (const u64 one : simple) {
        arrive(one, one);
        if (contexts != nullptr) *contexts++ = context();
      }
    }
    if (ends_simply) continue;
    take(leg.last_site(), leg.to, stack_pointer[-1], process);
    if (contexts != nullptr) *contexts++ = context();
  }
}

// Code comes to another stack by a return or an indirect jump, having loaded the stack pointer.
inline bool CallStack::may_switch_stacks(BranchKind kind, u64 stack_pointer) const {
  if (kind != BranchKind::ret && kind != BranchKind::indirect_jump) return false;
  if (stack_pointer == last_stack_pointer_ || !handlers_.empty()) return false;
  return frames_.empty() || stack_pointer - frames_.back().slot > kSlotBytes;
}

[[gnu::noinline]] void CallStack::switch_stacks(BranchKind kind, u64 to, u64 stack_pointer,
                                                ParkedStacks& parked) {
  constexpr u64 kUsualFrame = 4096, kLargestFrame = 8 << 20;
  const auto move_to = [&](Frames other) { parked.park(std::exchange(frames_, std::move(other))); };
  if (auto resumed = parked.take_by_return(stack_pointer, to)) {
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
    const bool may_be_this_stack = kind == BranchKind::indirect_jump && !frames_.empty() &&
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
