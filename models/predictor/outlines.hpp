// Takes legs apart for the predictors. What kind of leg comes next is as hard for the host to
// predict as the guest's branches are, so none of this branches on it.
#pragma once

#include <vector>

#include "common/legs.hpp"
#include "models/predictor/conditionals.hpp"
#include "models/predictor/targets.hpp"

namespace lbrsim::predictor {

// All that the predictors need of most legs, in one line of the host's cache.
struct alignas(64) Outline {
  static constexpr unsigned kFew = 4;
  using Few = u32 __attribute__((vector_size(kFew * sizeof(u32))));

  // Some of its conditional branches, as in Conditionals.
  struct Directions {
    Few seeds;
    Few keys;
  };

  Directions first;

  // Of its taken branch. One that does not use the BTB has 0 for its address and its reach.
  u64 from;
  u64 to;
  u32 reach;
  u32 entry;  // Where the BTB last had it.
  u8 branches;
  u8 conditionals;
  u8 call_length;
  u8 path_shift;
  u8 path_hash;
  bool is_computed;  // An indirect jump or call.
  bool uses_stack;
  bool returns;
};

class Outlines {
 public:
  // A taken branch whose target the BTB may not have.
  struct Doubt {
    static constexpr u32 kIsNew = bit(31);  // The entry was another branch's.

    u64 path;
    u32 entry;
    u32 place;  // Of its leg.
  };

  // Makes these the present legs, and finds their entries in the BTB. `path` follows their targets,
  // as IndirectPredictor has it.
  void take(const Legs& legs, TargetBuffer& targets, u64& path);
  // The BTB's order of replacement is as it was before the present legs.
  void take_back(TargetBuffer& targets);

  const Outline* all() const { return known_->outlines.data(); }
  const Outline& operator[](LegId id) const { return id.in(known_->outlines.data()); }

  Conditionals conditionals() const { return {seeds_.data(), keys_.data(), conditionals_}; }
  std::span<const Doubt> doubts() const { return {doubts_.data(), doubt_count_}; }
  // The places of their legs.
  std::span<u32> calls_and_returns() { return {stacked_.data(), stacked_count_}; }

  Surprise surprise(u32 leg, u8 site, Prediction prediction) const {
    return {leg, first_branches_[leg] + site, site, prediction};
  }
  Surprise wrong_direction(u32 conditional) const {
    return surprise(origins_[conditional] / kStride, origins_[conditional] % kStride,
                    Prediction::wrong);
  }

 private:
  static constexpr unsigned kStride = 2 * Outline::kFew;
  static_assert(kMaxLegBranches <= kStride);

  struct Use {
    u64 entry;
    u64 last_use;
  };

  // By a leg's number.
  struct Known {
    std::vector<Outline> outlines;
    std::vector<Outline::Directions> further_directions;
  };

  void learn_new_legs(const Legs& legs);
  void make_room(std::size_t legs);
  void list_conditionals(std::span<const LegId> ids);
  void list_endings(std::span<const LegId> ids, TargetBuffer& targets, u64& last_path);

  PerEdition<Known> all_known_;
  Known* known_ = nullptr;  // Of the present legs.

  std::size_t legs_ = 0, conditionals_ = 0, doubt_count_ = 0, stacked_count_ = 0;
  std::vector<u32> seeds_, keys_, origins_;
  std::vector<u32> first_branches_, stacked_;
  std::vector<Use> uses_;
  std::vector<Doubt> doubts_;
};

}  // namespace lbrsim::predictor
