// What one thread really did.
#pragma once

#include <memory>
#include <span>

#include "app/truth/call_stack.hpp"
#include "app/truth/leg_counts.hpp"
#include "app/truth/process.hpp"
#include "app/truth/questions.hpp"
#include "app/truth/stretch.hpp"

namespace lbrsim::truth {

class Thread {
 public:
  Thread(std::shared_ptr<Process> process, bool sampled, const Questions& questions);

  // Takes the next stretch from the front. The numbers in it are the process's own.
  void follow(std::span<const RetiredBranch> branches, Stretch& stretch);
  // In user mode. `notes` may be null.
  void follow(const Legs& legs, LegCounts& counts, LegNotes* notes);

  Thread fork(bool shares_memory) const;
  void exec(std::shared_ptr<Process> process);
  // Counts the code since the last taken branch, and ends a process that has no other thread.
  void leave_process();

  bool sampled() const { return sampled_; }
  Process& process() const { return *process_; }
  const CallStack& stack() const { return stack_; }

 private:
  void follow_user_code(std::span<const RetiredBranch> branches, Stretch& stretch);
  void follow_kernel_code(const RetiredBranch& branch, Stretch& stretch);
  void resume(const RetiredBranch& branch);
  void end_run();

  std::shared_ptr<Process> process_;
  bool sampled_;
  bool keeps_edges_;
  bool keeps_kernel_edges_;
  bool keeps_stack_;
  CallStack stack_;
  u64 run_start_ = 0;
  std::optional<RetiredBranch> left_by_;  // While in the kernel.
  bool newborn_ = false;
};

}  // namespace lbrsim::truth
