// One unsampled run, and the results of every point that shares it.
#pragma once

#include "app/shadow/point.hpp"
#include "app/shadow/spool.hpp"
#include "app/shadow/totals.hpp"

namespace lbrsim::shadow {

class Pass final : public score::Listener {
 public:
  // The points all have one scope. The run is kept in `folder` until the pass is destroyed.
  Pass(std::vector<Point> points, const std::string& folder);

  void retire(std::span<const RetiredBranch> branches) override;
  bool retire_legs(const Legs& legs) override;
  bool needs_stack_pointers() const override { return truth_.keeps_stacks(); }
  void start_measuring(u64 cycle) override;
  void task_forked(u64 cycle, TaskId child, TaskId parent) override;
  void task_named(u64 cycle, TaskId task, const std::string& name, bool by_exec) override;
  void switching_to(u64 cycle, TaskId task) override;

  // Ends the run at `cycle`. The core was halted for `idle_cycles` since measuring began.
  void finish(u64 cycle, u64 idle_cycles);

  // The rest is for after `finish`.
  std::span<Point> points() { return points_; }
  const truth::Questions& questions() const { return questions_; }
  const truth::Truth& truth() const { return truth_; }
  const Totals& totals() const { return totals_; }
  void replay(score::Listener& listener) { spool_.replay(listener); }

 private:
  std::vector<Point> points_;
  truth::Questions questions_;
  truth::Truth truth_;
  Totals totals_;
  Spool spool_;
};

}  // namespace lbrsim::shadow
