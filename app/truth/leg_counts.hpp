// Counts the legs of translated code by their numbers, which takes no hashing, and turns the counts
// into those of paths only when asked.
#pragma once

#include <vector>

#include "app/truth/path_counts.hpp"
#include "common/legs.hpp"

namespace lbrsim::truth {

class LegCounts {
 public:
  // `run_start` is the target of the last taken branch. `paths` must be the same, and keep its
  // numbers, until the next `settle`. If there are `last_paths`, each leg that ends with a taken
  // branch puts the number of that path in its place there.
  void add(const Legs& legs, PathCounts& paths, u64& run_start, u32* last_paths);
  void settle();

 private:
  // No run starts here, as it is not canonical.
  static constexpr u64 kUnused = bit(63);

  static constexpr u64 kMostUnsettled = bit(31);

  struct Tally {
    u64 run_start = kUnused;  // Before the leg; its paths depend on that.
    u64 next_run_start = 0;
    std::array<u32, 4> counts{};  // In turn, lest a tight loop wait for its own last addition.
  };

  struct Paths {
    u32 first_site = 0;  // In `sites_`.
    u32 last_path = 0;   // Its number.
  };

  struct Used {
    u32 number;
    u32 branches;
  };

  // The path that ends at one of a leg's branches.
  struct Site {
    u32 path = 0;
    u32 mispredicted = 0;  // Of the tally's counts.
  };

  template <bool notes_paths>
  void count(const Legs& legs, std::span<const LegId> ids, u64& run_start, u32* last_paths);
  u32 as_mispredicted(u32 path);
  void begin(u32 number, const Leg& leg, u64 run_start);
  void hand_over(u32 number, u32 branches);

  PathCounts* paths_ = nullptr;
  u64 edition_ = 0;
  u64 unsettled_ = 0;     // Legs.
  Table<Tally> tallies_;  // These two are by a leg's number.
  Table<Paths> paths_of_leg_;
  std::vector<Used> used_;
  std::vector<Site> sites_;
};

}  // namespace lbrsim::truth
