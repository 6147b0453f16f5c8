#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "models/predictor/conditionals.hpp"
#include "models/predictor/journal.hpp"

namespace lbrsim::predictor {

// Hashes of the last L branch outcomes, for any length L. It keeps a polynomial in all outcomes so
// far, as that stood before each branch. Taking away the one from L branches before, brought up to
// date, leaves the last L. So no branch's hashes wait for another's.
class HistoryHashes {
 public:
  struct Length {
    Length() = default;
    explicit Length(unsigned outcomes) : back(-i64{outcomes}) {
      for (unsigned age = 0; age < outcomes; ++age) weight *= kBase;
    }

    i64 back = 0;
    Lanes weight = Lanes{} + 1;
  };

  // One of the branches that were last followed. Those after it make up the other lanes.
  struct Branch {
    u32 hash(const Length& length) const { return *sum - length.weight[0] * sum[length.back]; }
    // The hashes are the first less the second.
    Lanes sums() const { return load_lanes(sum); }
    Lanes older_parts(const Length& length) const {
      return length.weight * load_lanes(sum + length.back);
    }
    Branch operator+(u64 later) const { return {sum + later}; }

    const u32* sum;
  };

  HistoryHashes(unsigned longest, Journal& journal)
      : longest_(longest), newest_(longest), sums_(longest + 1), journal_(journal) {
    for (unsigned lane = 0; lane < kLanes; ++lane) {
      powers_[lane] = Length(lane + 1).weight[0];
      for (unsigned taken = 0; taken < added_by_.size(); ++taken) {
        added_by_[taken][lane] =
            after(lane == 0 ? 0 : added_by_[taken][lane - 1], taken >> lane & 1);
      }
    }
  }

  Branch follow(bool taken) {
    u32* const sum = advance(1);
    sum[1] = after(*sum, taken);
    return {sum};
  }

  // Returns the first of them.
  Branch follow(const Conditionals& branches) {
    u32* const first = advance(branches.count);
    u32 sum = *first;
    for (u64 done = 0; done < branches.count; done += kLanes) {
      const Lanes& added = added_by_[lanes_where(load_lanes(branches.keys + done))];
      store_lanes(first + done + 1, sum * powers_ + added);
      sum = sum * powers_[kLanes - 1] + added[kLanes - 1];
    }
    return {first};
  }

 private:
  static constexpr u32 kBase = 0x9E37'79B1;
  static constexpr u64 kBetweenRewinds = 1024;

  static u32 after(u32 sum, u32 outcome) { return (sum + outcome) * kBase; }

  u32* advance(u64 count) {
    if (newest_ >= longest_ + kBetweenRewinds) [[unlikely]] {
      std::copy_n(&sums_[newest_ - longest_], longest_ + 1, sums_.begin());
      newest_ = longest_;
    }
    const u64 reach = newest_ + count + Conditionals::kSlack;
    if (reach >= sums_.size()) sums_.resize(2 * reach);
    journal_.keep(newest_) += count;
    return &sums_[newest_ - count];
  }

  // What eight outcomes, as bits, add to the sums after each of them.
  std::array<Lanes, bit(kLanes)> added_by_;
  Lanes powers_;
  u64 longest_;
  u64 newest_;
  std::vector<u32> sums_;
  Journal& journal_;
};

}  // namespace lbrsim::predictor
