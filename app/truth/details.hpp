// The answers that need more than a count of each edge: paths, exposures, contexts and latencies.
#pragma once

#include <deque>

#include "app/truth/exposure.hpp"
#include "app/truth/true_paths.hpp"
#include "common/legs.hpp"

namespace lbrsim::truth {

class Details {
 public:
  // `paths` are what the numbers of each stretch stand for.
  Details(const Questions& questions, const PathCounts& paths);

  void follow(const Stretch& stretch);
  // Most questions need only the taken branches.
  bool can_follow_legs() const { return has_begun_ && needs_only_taken_; }
  void follow(const Legs& legs, const LegNotes& notes, bool sampled);
  // A branch of the PMI handler, whose time belongs to no path.
  void pass_over(const RetiredBranch& branch, bool sampled);
  void switch_threads(u32 previous, u32 next, bool shares_memory);
  void forget_thread(u32 tid);
  void finish();

  // Each is null unless it was asked for.
  const HashCounts* paths(const PathQuestion& question) const;
  const Exposure* exposure(const ExposureQuestion& question) const;
  const HashCounts* contexts(const CountedEvent& event) const;

  // By a path's number: the cycles from the last taken branch to its own, summed.
  std::span<const u64> latencies() const { return latencies_; }

 private:
  struct Clock {
    EventClock clock;
    Stretch::ForEach<u64> before;
  };

  struct Contexts {
    const Clock& clock;
    HashCounts counts;
    u64 present = kEmptyContext;
    u64 since = 0;

    void change_to(u64 context, u64 events);
  };

  const Clock& clock_for(const CountedEvent& event);
  void add_latencies(const Stretch& stretch);

  const PathCounts& numbered_;
  const bool keeps_latencies_;
  bool has_begun_ = false;
  bool needs_only_taken_ = false;
  Stretch::ForEach<RetiredBranch> of_legs_;  // They have no addresses.
  std::deque<Clock> clocks_;
  std::vector<TruePaths> paths_;
  std::vector<std::pair<Exposure, const Clock*>> exposures_;
  std::vector<Contexts> contexts_;
  Table<u64> latencies_;
  u64 last_taken_cycle_ = 0;
};

}  // namespace lbrsim::truth
