// Takes legs apart for the predictors. What kind of leg comes next is as hard for the host to
// predict as the guest's branches are, so none of this branches on it.
#pragma once

#include <array>
#include <vector>

#include "common/legs.hpp"

namespace lbrsim::predictor {

// A set of the near kinds of branch.
using Kinds = u32;

constexpr Kinds kinds(auto... kind) { return (Kinds{0} | ... | (1U << static_cast<u32>(kind))); }
constexpr u32 is_among(BranchKind kind, Kinds set) { return set >> static_cast<u32>(kind) & 1; }

// All that the predictors need of a leg, in half a cache line of the host's.
struct alignas(32) Outline {
  u64 from;  // These two are of its last branch.
  u64 to;
  std::array<u16, kMaxLegBranches> bytes_before_last;  // For each branch.
  u8 branches;
  u8 length;
};

class Outlines {
 public:
  // A branch of the present legs.
  struct Origin {
    u32 leg() const { return bits / kStride; }
    u8 site() const { return bits % kStride; }

    u32 bits;
  };

  // Makes these the present legs.
  void take(const Legs& legs);

  const Outline& operator[](LegId id) const { return outlines_[id.number()]; }

  // The conditional branches.
  std::span<const u64> addresses() const { return {addresses_.data(), conditionals_}; }
  const u8* outcomes() const { return outcomes_.data(); }
  Origin origin_of(u32 conditional) const { return origins_[conditional]; }

  // The places of the legs that end with one of those kinds, until this is called again.
  std::span<const u32> ending_with(Kinds wanted) {
    u32* end = chosen_.data();
    for (u32 place = 0; const LegId id : ids_) {
      *end = place++;
      end += is_among(id.taken(), wanted);
    }
    return {chosen_.data(), end};
  }

  Surprise surprise(u32 leg, u8 site, Prediction prediction) const {
    return {leg, first_branches_[leg] + site, site, prediction};
  }

 private:
  static constexpr u32 kStride = kMaxLegBranches + 1;

  void learn_new_legs(const Legs& legs);

  u64 edition_ = 0;
  std::vector<Outline> outlines_;  // By a leg's number.

  std::span<const LegId> ids_;
  std::vector<u32> first_branches_;  // These two have room for each of those.
  std::vector<u32> chosen_;
  std::size_t conditionals_ = 0;
  std::vector<u64> addresses_;
  std::vector<u8> outcomes_;
  std::vector<Origin> origins_;
};

}  // namespace lbrsim::predictor
