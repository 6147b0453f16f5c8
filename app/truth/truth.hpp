// What the tasks of a run really did. It knows nothing of samples, so one truth can score many.
#pragma once

#include <map>
#include <optional>

#include "app/truth/details.hpp"
#include "app/truth/leg_counts.hpp"
#include "app/truth/schedule.hpp"
#include "app/truth/thread.hpp"
#include "common/task_observer.hpp"

namespace lbrsim::truth {

class Truth : public TaskObserver {
 public:
  explicit Truth(Questions questions);
  Truth(const Truth&) = delete;
  Truth& operator=(const Truth&) = delete;

  void follow(std::span<const RetiredBranch> branches);
  // Takes at least one of the branches at the front, and returns how many. Only near branches in
  // user mode are taken together.
  std::size_t follow_some(std::span<const RetiredBranch> branches);
  // False, with nothing done, if the questions need each branch.
  bool follow(const Legs& legs);
  // A branch of the PMI handler. The profiler's own work is no part of what it profiles.
  void pass_over(const RetiredBranch& branch);

  void task_started(u64 cycle, TaskId task, bool sampled) override;
  void task_forked(u64 cycle, TaskId child, TaskId parent) override;
  void task_named(u64 cycle, TaskId task, const std::string& name, bool by_exec) override;
  void code_mapped(u64 cycle, TaskId task, const CodeMapping& mapping) override;
  void task_exited(u64 cycle, TaskId task, TaskId parent) override;
  void switching_to(u64 cycle, TaskId task) override;

  // Forgets all counts so far, but not the tasks and their stacks.
  void start_measuring();
  void finish();

  bool keeps_kernel_edges() const { return questions_.kernel_edges; }
  bool keeps_stacks() const { return questions_.stacks; }

  // While the run goes on.
  TaskId current_task() const { return current_task_; }
  const Thread& current() const { return *current_; }
  const Thread& thread(u32 tid) const { return threads_.at(tid); }
  bool knows_thread(u32 tid) const { return threads_.contains(tid); }
  const Schedule& schedule() const { return schedule_; }

  // After `finish`. The profile has every path that sampled tasks took, whatever the filter.
  const Profile& profile() const { return profile_; }
  const Details* details() const { return details_ ? &*details_ : nullptr; }

 private:
  std::shared_ptr<Process> new_process() { return std::make_shared<Process>(profile_); }
  Thread& add_thread(u32 tid, Thread thread);
  void settle_legs();
  void forget_exited_threads();

  const Questions questions_;
  Profile profile_;
  std::optional<Details> details_;
  // Of the current process. Untimed and timed legs have numbers of their own, and may take turns.
  std::array<LegCounts, 2> leg_counts_;
  LegNotes leg_notes_;
  std::map<u32, Thread> threads_;
  std::vector<u32> exited_;
  Thread* current_;
  TaskId current_task_ = kIdleTask;
  bool has_begun_ = false;
  u32 last_pid_ = 0;  // Before the current task, and not the idle one.
  Schedule schedule_;
};

}  // namespace lbrsim::truth
