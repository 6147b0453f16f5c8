// Which runs a study needs, given those that have finished.
//
// A point is one run, unless it has an overhead budget: then each run says which period to try
// next. The plan is a function of the finished runs alone, so the number of jobs, Slurm and
// resuming make no difference to it.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "app/study/folder.hpp"
#include "app/study/inputs.hpp"
#include "app/study/study.hpp"

namespace lbrsim::study {

struct Point {
  const Case* subject;
  u64 seed;
  bool finished = false;
  Outcome outcome;
  std::string warning;

  bool failed() const { return !outcome.failure.empty(); }
  bool has_too_few_samples() const;
  // Its workload, its seed, and its value on each axis.
  std::vector<std::string> labels(const Study& study) const;
};

struct Plan {
  std::vector<Point> points;   // In the order of the study's cases and their seeds.
  std::vector<Run> ready;      // What can start now. Empty when the study is done.
  std::size_t later_runs = 0;  // A guess at how many will follow those.
};

class Planner {
 public:
  Planner(const Study& study, const StudyFolder& folder, bool reuse);

  Plan plan();
  // Takes in the outcome of a run that was ready.
  const Outcome& collect(const Run& run);

  std::size_t reused_runs() const { return reused_runs_; }
  const Inputs& inputs() const { return inputs_; }

 private:
  // Each returns nothing if it needs a run that has not finished, and then adds that to the plan.
  const Outcome* outcome_of(const std::string& label, config::RunConfig config, Plan& plan);
  std::optional<Outcome> sampled(const Point& point, std::optional<u64> period, Plan& plan);
  std::optional<Outcome> within_budget(Point& point, u64 first_period, Plan& plan);
  const Outcome* unsampled(const Point& point, Plan& plan);

  void settle(Point& point, const Point* first_seed, Plan& plan);

  const Study& study_;
  const StudyFolder& folder_;
  bool reuse_;
  Inputs inputs_;
  std::map<std::string, std::optional<Outcome>> outcomes_;  // By folder; empty until collected.
  std::size_t reused_runs_ = 0;
};

}  // namespace lbrsim::study
