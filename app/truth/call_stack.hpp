// A thread's true call stack in user mode.
#pragma once

#include <vector>

#include "app/truth/private_lbr.hpp"
#include "app/truth/process.hpp"
#include "common/legs.hpp"

namespace lbrsim::truth {

// The stack at a PMI. Calls are innermost first.
struct StackSnapshot {
  std::size_t depth = 0;
  std::vector<Call> innermost;    // As many as the LBR can hold.
  std::vector<Call> private_lbr;  // What an LBR that served only this thread would hold,
  bool overflowed = false;        // and whether that has ever overwritten a frame.
};

// A frame is open while its return address is on the stack. That rule needs no pairing of calls
// with returns, so it holds through longjmp and exceptions.
class CallStack {
 public:
  // Any near branch in user mode.
  void follow(const RetiredBranch& branch, Process& process);
  // `contexts`, if not null, gets the context after each branch.
  void follow(const Legs& legs, Process& process, u64* contexts);

  // The kernel resumed the thread elsewhere than it left off: in a signal handler, or after one.
  void diverted(u64 stack_pointer);

  // For exec and for a child on a stack of its own. The LBR does not notice.
  void drop_frames();

  u64 context() const { return frames_.empty() ? kEmptyContext : frames_.back().context; }
  void take_snapshot(u32 lbr_depth, StackSnapshot& snapshot) const;

 private:
  // A running signal handler. It may be on another stack, so its stack pointer says nothing about
  // the frames beneath it until it leaves these bounds.
  struct Handler {
    std::size_t frames_beneath;
    u64 above;
    u64 up_to;
  };

  void take(const BranchSite& site, u64 to, u64 stack_pointer, Process& process);
  bool may_switch_stacks(BranchKind kind, u64 stack_pointer) const;
  void switch_stacks(BranchKind kind, u64 to, u64 stack_pointer, ParkedStacks& parked);
  void arrive(u64 stack_pointer, u64 before_call);
  bool leave_handlers(u64 stack_pointer);
  void unwind_to(u64 stack_pointer);

  Frames frames_;
  std::vector<Handler> handlers_;
  PrivateLbr private_lbr_;
  u64 last_stack_pointer_ = 0;
};

}  // namespace lbrsim::truth
