#include "app/truth/truth.hpp"

#include <utility>

namespace lbrsim::truth {

Truth::Truth(Questions questions)
    : questions_(std::move(questions)),
      current_(&add_thread(kIdleTask.tid, Thread(new_process(), false, questions_))) {
  start_measuring();
}

void Truth::follow(std::span<const RetiredBranch> branches) {
  while (!branches.empty()) branches = branches.subspan(follow_some(branches));
}

std::size_t Truth::follow_some(std::span<const RetiredBranch> branches) {
  Stretch stretch;
  current_->follow(branches, stretch);
  if (details_) {
    current_->process().renumber(std::span(stretch.numbers).first(stretch.branches.size()));
    details_->follow(stretch);
  }
  return stretch.branches.size();
}

bool Truth::follow(const Legs& legs) {
  if (!legs.user || (details_ && !details_->can_follow_legs())) return false;
  current_->follow(legs, leg_counts_[legs.stamps != nullptr], details_ ? &leg_notes_ : nullptr);
  if (details_) {
    current_->process().renumber(leg_notes_.numbers);
    details_->follow(legs, leg_notes_, current_->sampled());
  }
  return true;
}

void Truth::settle_legs() {
  for (LegCounts& counts : leg_counts_) counts.settle();
}

void Truth::pass_over(const RetiredBranch& branch) {
  if (details_) details_->pass_over(branch, current_->sampled());
}

void Truth::task_started(u64 /*cycle*/, TaskId task, bool sampled) {
  sampled |= questions_.scope == perf::Scope::cpu;
  add_thread(task.tid, Thread(new_process(), sampled, questions_));
}

void Truth::task_forked(u64 /*cycle*/, TaskId child, TaskId parent) {
  add_thread(child.tid, threads_.at(parent.tid).fork(child.pid == parent.pid));
}

void Truth::task_named(u64 /*cycle*/, TaskId task, const std::string& /*name*/, bool by_exec) {
  settle_legs();
  if (by_exec) threads_.at(task.tid).exec(new_process());
}

void Truth::code_mapped(u64 /*cycle*/, TaskId task, const CodeMapping& mapping) {
  settle_legs();
  const Thread& thread = threads_.at(task.tid);
  if (thread.sampled()) thread.process().map(mapping);
}

void Truth::task_exited(u64 /*cycle*/, TaskId task, TaskId /*parent*/) {
  exited_.push_back(task.tid);
}

void Truth::switching_to(u64 cycle, TaskId task) {
  settle_legs();
  if (!std::exchange(has_begun_, true)) {
    // Until now the idle task stood for the boot, which is never sampled.
    *current_ = Thread(new_process(), questions_.scope == perf::Scope::cpu, questions_);
  }
  forget_exited_threads();
  if (current_task_.tid != kIdleTask.tid) last_pid_ = current_task_.pid;
  if (details_) {
    const bool shares_memory = task.tid == kIdleTask.tid || task.pid == last_pid_;
    details_->switch_threads(current_task_.tid, task.tid, shares_memory);
  }
  current_task_ = task;
  current_ = &threads_.at(task.tid);
  schedule_.add(cycle, task.tid);
}

void Truth::start_measuring() {
  settle_legs();
  for (auto& [tid, thread] : threads_) thread.process().forget_counts();
  profile_.paths = {};
  if (questions_.latencies || !questions_.paths.empty() || !questions_.exposures.empty() ||
      !questions_.contexts.empty()) {
    details_.emplace(questions_, profile_.paths);
  }
}

void Truth::finish() {
  settle_legs();
  for (auto& [tid, thread] : threads_) thread.leave_process();
  if (details_) details_->finish();
}

// A thread that calls exec takes over the id of its process's first thread.
Thread& Truth::add_thread(u32 tid, Thread thread) {
  settle_legs();
  if (std::erase(exited_, tid) != 0) threads_.at(tid).leave_process();
  return threads_.insert_or_assign(tid, std::move(thread)).first->second;
}

// The kernel runs, and can be sampled, on a thread's behalf until it has switched away from it.
void Truth::forget_exited_threads() {
  std::erase_if(exited_, [&](u32 tid) {
    Thread& thread = threads_.at(tid);
    if (&thread == current_) return false;
    thread.leave_process();
    threads_.erase(tid);
    if (details_) details_->forget_thread(tid);
    return true;
  });
}

}  // namespace lbrsim::truth
