#include "app/truth/thread.hpp"

#include <algorithm>
#include <utility>

namespace lbrsim::truth {

Thread::Thread(std::shared_ptr<Process> process, bool sampled, const Questions& questions)
    : process_(std::move(process)),
      sampled_(sampled),
      keeps_edges_(sampled && questions.edges),
      keeps_kernel_edges_(sampled && questions.kernel_edges),
      keeps_stack_(sampled && questions.stacks) {}

void Thread::follow(std::span<const RetiredBranch> branches, Stretch& stretch) {
  const RetiredBranch& first = branches.front();
  stretch.sampled = sampled_;
  if (first.from_user && !is_far(first.kind)) return follow_user_code(branches, stretch);
  follow_kernel_code(first, stretch);
}

void Thread::follow(const Legs& legs, LegCounts& counts, LegNotes* notes) {
  u32* numbers = nullptr;
  u64* contexts = nullptr;
  if (notes != nullptr) {
    notes->numbers.assign(legs.ids.size(), 0);
    numbers = notes->numbers.data();
    notes->contexts.assign(keeps_stack_ ? 1 + legs.branches : 0, stack_.context());
    if (keeps_stack_) contexts = notes->contexts.data() + 1;
  }
  if (keeps_edges_) counts.add(legs, process_->counts, run_start_, numbers);
  if (keeps_stack_) stack_.follow(legs, *process_, contexts);
}

void Thread::follow_user_code(std::span<const RetiredBranch> branches, Stretch& stretch) {
  if (keeps_edges_) {
    stretch.branches =
        branches.first(process_->counts.add_near(branches, run_start_, stretch.numbers));
  } else {
    // Only a far branch changes the ring.
    const auto most = branches.first(std::min(branches.size(), stretch.numbers.size()));
    stretch.branches = {most.begin(), std::ranges::find_if(most, is_far, &RetiredBranch::kind)};
    stretch.numbers = {};
  }
  if (!keeps_stack_) return;
  u64* context = stretch.contexts.data();
  for (const RetiredBranch& branch : stretch.branches) {
    stack_.follow(branch, *process_);
    *context++ = stack_.context();
  }
}

void Thread::follow_kernel_code(const RetiredBranch& branch, Stretch& stretch) {
  stretch.branches = {&branch, 1};
  stretch.numbers[0] = 0;
  if (keeps_kernel_edges_ && branch.taken) {
    stretch.numbers[0] = process_->counts.add(
        {branch.from, branch.to, Path::kNoRun, branch.kind, true, branch.mispredicted});
  }
  if (!sampled_) return;
  if (branch.from_user) left_by_ = branch;
  if (branch.to_user) resume(branch);
  stretch.contexts[0] = stack_.context();
}

// A system call or an interrupt that comes back to where it left does not end a run.
void Thread::resume(const RetiredBranch& branch) {
  const bool in_place =
      left_by_ && (branch.to == left_by_->from || branch.to == left_by_->from + left_by_->length);
  if (std::exchange(newborn_, false)) {
    run_start_ = branch.to;
    if (!left_by_ || branch.stack_pointer != left_by_->stack_pointer) stack_.drop_frames();
  } else if (!in_place) {
    end_run();
    run_start_ = branch.to;
    stack_.diverted(branch.stack_pointer);
  }
  left_by_.reset();
}

void Thread::end_run() {
  if (keeps_edges_ && left_by_ && !newborn_) {
    const u64 last = left_by_->from;
    process_->counts.add({.from = last, .run = static_cast<u32>(last - run_start_)});
  }
  left_by_.reset();
}

Thread Thread::fork(bool shares_memory) const {
  Thread child = *this;
  if (!shares_memory) child.process_ = std::make_shared<Process>(process_->fork());
  child.newborn_ = true;
  return child;
}

void Thread::exec(std::shared_ptr<Process> process) {
  leave_process();
  process_ = std::move(process);
  stack_.drop_frames();
}

void Thread::leave_process() {
  end_run();
  if (process_.use_count() == 1) process_->end();
  process_.reset();
}

}  // namespace lbrsim::truth
