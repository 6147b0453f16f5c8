#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <span>

#include "common/types.hpp"

namespace lbrsim::predictor {

inline constexpr unsigned kLanes = 8;
using Lanes = u32 __attribute__((vector_size(4 * kLanes)));

inline Lanes load_lanes(const u32* from) {
  Lanes lanes;
  std::memcpy(&lanes, from, sizeof lanes);
  return lanes;
}

// Hashes of the last L branch outcomes, for any length L. It keeps a polynomial in all outcomes so
// far, as that stood before each branch. Taking away the one from L branches before, brought up to
// date, leaves the last L. So no branch's hashes wait for another's.
class HistoryHashes {
 public:
  static constexpr unsigned kMaxLength = 1024;
  static constexpr unsigned kMostAtOnce = 256;

  struct Length {
    Length() = default;
    explicit Length(unsigned outcomes) : outcomes(outcomes) {
      for (unsigned age = 0; age < outcomes; ++age) weight *= kBase;
    }

    u64 outcomes = 0;
    Lanes weight = Lanes{} + 1;
  };

  // One of the branches that were last followed. Those after it make up the other lanes.
  struct Branch {
    u32 hash(const Length& length) const {
      return *sum - length.weight[0] * *(sum - length.outcomes);
    }
    Lanes hashes(const Length& length) const {
      return load_lanes(sum) - length.weight * load_lanes(sum - length.outcomes);
    }
    // All ones where it was not taken.
    Lanes fell_through() const {
      return reinterpret_cast<Lanes>(load_lanes(sum + 1) == load_lanes(sum) * kBase);
    }
    Branch operator+(u64 later) const { return {sum + later}; }

    const u32* sum;
  };

  // Adds `outcome(n)` for each of so many branches, and returns the first.
  [[gnu::always_inline]] Branch follow(u64 count, auto outcome) {
    if (newest_ + count + kLanes >= sums_.size()) [[unlikely]] {
      std::copy_n(&sums_[newest_ - kMaxLength], kMaxLength + 1, sums_.begin());
      newest_ = kMaxLength;
    }
    u32* const first = &sums_[newest_];
    u32 sum = *first;
    for (u64 branch = 0; branch < count; ++branch) {
      first[branch + 1] = sum = (sum + outcome(branch)) * kBase;
    }
    newest_ += count;
    return {first};
  }

 private:
  static constexpr u32 kBase = 0x9E37'79B1;

  u64 newest_ = kMaxLength;
  std::array<u32, 3 * kMaxLength> sums_{};
};

}  // namespace lbrsim::predictor
