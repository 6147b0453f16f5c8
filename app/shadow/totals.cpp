#include "app/shadow/totals.hpp"

#include <algorithm>
#include <array>

#include "app/score/listener.hpp"

namespace lbrsim::shadow {
namespace {

constexpr auto kEventOf = [](const auto& count) { return count.clock.event(); };

}  // namespace

void Totals::count(const truth::CountedEvent& event) {
  if (std::ranges::find(counts_, event, kEventOf) == counts_.end()) {
    counts_.push_back({truth::EventClock(event)});
  }
}

void Totals::retire(std::span<const RetiredBranch> branches, bool sampled) {
  std::array<u64, kMostBranchesAtOnce> unused;
  for (Count& count : counts_) count.clock.advance(branches, sampled, unused.data());
  // An event comes first in its batch.
  hazards_.timers |= branches.front().kind == BranchKind::interrupt && branches.front().from_user;
}

void Totals::retire(const Legs& legs, bool sampled) {
  for (Count& count : counts_) count.clock.advance(legs, sampled);
}

void Totals::switch_to(u64 cycle, TaskId task, bool sampled) {
  time_.switch_to(cycle, sampled);
  hazards_.switches |= first_thread_ != kIdleTask.tid;
  if (first_thread_ == kIdleTask.tid) first_thread_ = task.tid;
  has_several_threads_ |= task.tid != first_thread_ && task.tid != kIdleTask.tid;
  longest_slice_ = std::max(longest_slice_, cycle - std::min(cycle, slice_began_));
  slice_began_ = task.tid == kIdleTask.tid ? kNever : cycle;
}

// Such a thread goes on under the id of its process's first.
void Totals::fork(TaskId child, TaskId parent) {
  hazards_.exec_in_thread |= child.pid == parent.pid && child.tid == child.pid;
}

void Totals::start_measuring(u64 cycle) {
  warms_up_ = true;
  began_ = cycle;
  time_.restart(cycle);
  for (Count& count : counts_) count.in_warm_up = count.clock.now();
}

void Totals::finish(u64 cycle, u64 idle_cycles) {
  cycles_ = std::max<u64>(cycle - began_, 1);
  work_ = time_.until(cycle) - idle_cycles;
}

Hazards Totals::hazards(double stretch, u64 timeslice) const {
  Hazards all = hazards_;
  all.timers |= has_several_threads_ && score::times_rounded(longest_slice_, stretch) >= timeslice;
  return all;
}

u64 Totals::events(const truth::CountedEvent& event) const {
  const Count& count = *std::ranges::find(counts_, event, kEventOf);
  return count.clock.now() - count.in_warm_up;
}

}  // namespace lbrsim::shadow
