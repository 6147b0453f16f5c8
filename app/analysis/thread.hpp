// What one thread really did.
#pragma once

#include <map>
#include <memory>
#include <span>

#include "app/analysis/branch_filter.hpp"
#include "app/analysis/call_stack.hpp"
#include "app/analysis/profile.hpp"

namespace lbrsim::analysis {

class Thread {
 public:
  Thread(std::shared_ptr<Process> process, bool sampled, const BranchFilter& filter, u32 lbr_depth);

  // Takes some of the near user-mode branches at the front, and returns how many.
  std::size_t follow_user_code(std::span<const RetiredBranch> branches);
  // Any other branch, outside the PMI handler.
  void follow_kernel_code(const RetiredBranch& branch);

  Thread fork(bool shares_memory) const;
  void exec(std::shared_ptr<Process> process);
  // Counts the code since the last taken branch, and settles a process that has no other thread.
  void leave_process();

  bool sampled() const { return sampled_; }
  Process& process() const { return *process_; }
  const CallStack& stack() const { return stack_; }

  // Entries that the LBR has made while this thread ran.
  u64 recorded = 0;

 private:
  void resume(const RetiredBranch& branch);
  void end_run();

  std::shared_ptr<Process> process_;
  bool sampled_;
  bool keeps_kernel_edges_;
  bool keeps_stack_;
  CallStack stack_;
  u64 run_start_ = 0;
  std::optional<RetiredBranch> left_by_;  // While in the kernel.
  bool newborn_ = false;
};

}  // namespace lbrsim::analysis
