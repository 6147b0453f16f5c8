// Takes legs apart for the predictors. What kind of leg comes next is as hard for the host to
// predict as the guest's branches are, so none of this branches on it.
#pragma once

#include <array>
#include <vector>

#include "common/legs.hpp"

namespace lbrsim::predictor {

// All that the predictors need of a leg, in half a cache line of the host's.
struct alignas(32) Outline {
  u64 from;  // These two are of its last branch.
  u64 to;
  std::array<u16, kMaxLegBranches> bytes_before_last;  // For each branch.
  u8 branches;
  u8 length : 4;
  mutable u8 way : 4;  // Where the BTB last had it.
};

class Outlines {
 public:
  // A branch of the present legs.
  struct Origin {
    u32 leg() const { return bits / kStride; }
    u8 site() const { return bits % kStride; }

    u32 bits;
  };

  // The last branch of one of the present legs.
  struct Ending {
    LegId id;
    u32 place;
  };

  // Makes these the present legs. `path` follows their targets, as IndirectPredictor has it.
  void take(const Legs& legs, u64& path);

  const Outline& operator[](Ending ending) const { return outlines_[ending.id.number()]; }
  u64 path_before(Ending ending) const { return starts_[ending.place].path; }

  // The conditional branches.
  std::span<const u64> addresses() const { return {addresses_.data(), conditionals_}; }
  const u8* outcomes() const { return outcomes_.data(); }
  Origin origin_of(u32 conditional) const { return origins_[conditional]; }

  // Taken branches, for each predictor of targets.
  std::span<const Ending> all_but_returns() const { return lists_[0]; }
  std::span<const Ending> calls_and_returns() const { return lists_[1]; }

  Surprise surprise(u32 leg, u8 site, Prediction prediction) const {
    return {leg, starts_[leg].branch + site, site, prediction};
  }

 private:
  static constexpr u32 kStride = kMaxLegBranches + 1;

  struct Start {
    u64 path;
    u32 branch;
  };

  void learn_new_legs(const Legs& legs);
  void make_room(std::size_t count);
  void list_conditionals(std::span<const LegId> ids);
  void list_endings(std::span<const LegId> ids, u64& last_path);

  u64 edition_ = 0;
  std::vector<Outline> outlines_;  // By a leg's number.

  std::vector<Start> starts_;
  std::vector<Ending> endings_;
  std::array<std::span<const Ending>, 2> lists_;
  std::size_t conditionals_ = 0;
  std::vector<u64> addresses_;
  std::vector<u8> outcomes_;
  std::vector<Origin> origins_;
};

}  // namespace lbrsim::predictor
