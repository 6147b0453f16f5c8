// Takes legs apart for the predictors. What kind of leg comes next is as hard for the host to
// predict as the guest's branches are, so none of this branches on it.
#pragma once

#include <vector>

#include "common/legs.hpp"
#include "models/predictor/conditionals.hpp"
#include "models/predictor/targets.hpp"

namespace lbrsim::predictor {

// All that the predictors need of a leg.
struct Outline {
  static constexpr unsigned kTargetLane = kLanes - 1;

  u64 to() const { return u64{seeds[kTargetLane]} << 32 | keys[kTargetLane]; }

  Lanes seeds;  // These two have a lane for each conditional branch, and then the target.
  Lanes keys;

  // The rest is about its taken branch. One that needs no BTB has an empty tag.
  TargetBuffer::Tag tag;
  TargetBuffer::Entry* entry;  // Where it was last found.
  u8 branches;
  u8 conditionals;
  u8 length;
  u8 path_shift;
  u8 path_hash;
  bool is_computed;  // An indirect jump or call.
  bool uses_stack;
};
static_assert(sizeof(Outline) == 3 * sizeof(Lanes));

class Outlines {
 public:
  // A taken branch whose target the BTB may not have.
  struct Doubt {
    TargetBuffer::Entry* entry;
    u64 path;
    u32 place;    // Of its leg.
    bool is_new;  // Whether the entry was another branch's.
  };

  // Makes these the present legs, and finds their entries in the BTB. `path` follows their targets,
  // as IndirectPredictor has it.
  void take(const Legs& legs, TargetBuffer& targets, u64& path);
  // The BTB's order of replacement is as it was before the present legs.
  void take_back();

  const Outline& operator[](LegId id) const { return outlines_[id.number()]; }

  Conditionals conditionals() const { return {seeds_.data(), keys_.data(), conditionals_}; }
  std::span<const Doubt> doubts() const { return {doubts_.data(), doubt_count_}; }
  // The places of their legs.
  std::span<const u32> calls_and_returns() const { return {stacked_.data(), stacked_count_}; }

  Surprise surprise(u32 leg, u8 site, Prediction prediction) const {
    return {leg, first_branches_[leg] + site, site, prediction};
  }
  Surprise wrong_direction(u32 conditional) const {
    return surprise(origins_[conditional] / kLanes, origins_[conditional] % kLanes,
                    Prediction::wrong);
  }

 private:
  struct Use {
    TargetBuffer::Entry* entry;
    u64 last_use;
  };

  void learn_new_legs(const Legs& legs);
  void make_room(std::size_t legs);
  void list_conditionals(std::span<const LegId> ids);
  void list_endings(std::span<const LegId> ids, TargetBuffer& targets, u64& last_path);

  u64 edition_ = 0;
  std::vector<Outline> outlines_;  // By a leg's number.
  TargetBuffer::Entry no_entry_;

  std::size_t legs_ = 0, conditionals_ = 0, doubt_count_ = 0, stacked_count_ = 0;
  std::vector<u32> seeds_, keys_, origins_;
  std::vector<u32> first_branches_, stacked_;
  std::vector<Use> uses_;
  std::vector<Doubt> doubts_;
};

}  // namespace lbrsim::predictor
