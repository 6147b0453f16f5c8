#include "app/shadow/pass.hpp"

namespace lbrsim::shadow {
namespace {

truth::Questions questions_of(const std::vector<Point>& points) {
  truth::Questions questions;
  for (const Point& point : points) point.setup.add_questions(questions);
  return questions;
}

}  // namespace

Pass::Pass(std::vector<Point> points, const std::string& folder)
    : points_(std::move(points)),
      questions_(questions_of(points_)),
      truth_(questions_),
      spool_(folder, questions_.stacks) {
  for (const Point& point : points_) totals_.count(truth::CountedEvent::of(point.design.request));
  relay_to(truth_);
  relay_to(spool_);
}

void Pass::retire(std::span<const RetiredBranch> branches) {
  truth_.follow(branches);
  totals_.retire(branches, truth_.current().sampled());
  spool_.retire(branches);
}

bool Pass::retire_legs(const Legs& legs) {
  if (!truth_.follow(legs)) {
    legs.spell_out([&](std::span<const RetiredBranch> branches) { truth_.follow(branches); });
  }
  totals_.retire(legs, truth_.current().sampled());
  return spool_.retire_legs(legs);
}

void Pass::start_measuring(u64 cycle) {
  truth_.start_measuring();
  totals_.start_measuring(cycle);
  spool_.start_measuring(cycle);
}

void Pass::task_forked(u64 cycle, TaskId child, TaskId parent) {
  TaskRelay::task_forked(cycle, child, parent);
  totals_.fork(child, parent);
}

void Pass::task_named(u64 cycle, TaskId task, const std::string& name, bool by_exec) {
  TaskRelay::task_named(cycle, task, name, by_exec);
  if (by_exec) totals_.exec();
}

void Pass::switching_to(u64 cycle, TaskId task) {
  TaskRelay::switching_to(cycle, task);
  totals_.switch_to(cycle, task, truth_.current().sampled());
}

void Pass::finish(u64 cycle, u64 idle_cycles) {
  truth_.finish();
  totals_.finish(cycle, questions_.scope == perf::Scope::cpu ? idle_cycles : 0);
  spool_.finish();
}

}  // namespace lbrsim::shadow
