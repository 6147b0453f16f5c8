#pragma once

#include <array>
#include <span>
#include <vector>

#include "app/truth/path_counts.hpp"

namespace lbrsim::truth {

// Some near branches of one thread in user mode, or one other branch, with what is known of each.
struct Stretch {
  template <typename T>
  using ForEach = std::array<T, PathCounts::kMostAtOnce>;

  std::span<const RetiredBranch> branches;
  bool sampled;
  ForEach<u32> numbers;   // Of their paths, or 0 for those that are not counted.
  ForEach<u64> contexts;  // After each, if stacks are kept.
};

// The same for some legs.
struct LegNotes {
  std::vector<u32> numbers;   // Of the path that ends each leg.
  std::vector<u64> contexts;  // Before the first branch and after each, if stacks are kept.
};

}  // namespace lbrsim::truth
