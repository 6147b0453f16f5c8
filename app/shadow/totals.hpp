// What the whole of a run comes to, for the sampled tasks and since measuring began.
#pragma once

#include <vector>

#include "app/score/cost.hpp"
#include "app/shadow/design.hpp"
#include "app/truth/event_clock.hpp"
#include "common/task_observer.hpp"

namespace lbrsim::shadow {

class Totals {
 public:
  void count(const truth::CountedEvent& event);  // Before the run.

  void retire(std::span<const RetiredBranch> branches, bool sampled);
  void retire(const Legs& legs, bool sampled);
  void switch_to(u64 cycle, TaskId task, bool sampled);
  void fork(TaskId child, TaskId parent);
  void exec() { hazards_.exec |= first_thread_ != kIdleTask.tid; }  // The first programs aside.
  void start_measuring(u64 cycle);
  // `idle_cycles` are those within the sampled tasks' time in which the core was halted.
  void finish(u64 cycle, u64 idle_cycles);

  bool warms_up() const { return warms_up_; }
  u64 events(const truth::CountedEvent& event) const;
  u64 cycles() const { return cycles_; }  // With other tasks' and idle ones.
  u64 work() const { return work_; }
  u64 switches() const { return time_.switches(); }

  // With the driver, the tasks would take `stretch` times as long.
  Hazards hazards(double stretch, u64 timeslice) const;

 private:
  struct Count {
    truth::EventClock clock;
    u64 in_warm_up = 0;
  };

  std::vector<Count> counts_;
  score::SampledTime time_;
  bool warms_up_ = false;
  u64 began_ = 0;
  u64 cycles_ = 0;
  u64 work_ = 0;
  u32 first_thread_ = kIdleTask.tid;
  bool has_several_threads_ = false;
  Hazards hazards_;
  u64 slice_began_ = kNever;  // Or the idle task runs.
  u64 longest_slice_ = 0;
};

}  // namespace lbrsim::shadow
