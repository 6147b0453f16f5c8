// The tables through which one unit's code finds the next.
#pragma once

#include <array>
#include <cstring>

#include "common/legs.hpp"
#include "isa/memory/host_region.hpp"

namespace lbrsim::isa::translator {

enum FlagsIn { kHostFlags, kSavedFlags };

// Where to jump to go on at one guest address in one ring, by where the guest's flags are. Unless a
// unit is open there, both ways leave translated code.
using Entrance = std::array<const u8*, 2>;

// A direct jump between two units of one page, which are open or closed together. The jump through
// the entrance comes right after it.
struct Shortcut {
  void lead_to(const u8* code) const {
    const auto distance = static_cast<i32>(code - end);
    std::memcpy(end - sizeof distance, &distance, sizeof distance);
  }

  u8* end;
  FlagsIn flags;
};

// What translated code pushes for each leg: its id, with its counts above, so that summing them
// needs no look-up.
struct TraceWord {
  static constexpr unsigned kIdBits = 22;
  static constexpr u32 kMostLegs = bit(kIdBits - LegId::kKindBits);
  static constexpr u32 kMostBranches = kMaxLegBranches;
  static_assert(kMostBranches == low_bits(3));
  static constexpr u32 kMostInstructions = 127;

  static u32 of(u32 number, const Leg& leg) {
    return LegId::of(number, leg.taken).bits | u32{leg.branches} << kIdBits |
           u32{leg.instructions} << (kIdBits + 3);
  }
  static auto id(auto words) { return words & u32{low_bits(kIdBits)}; }
  static auto branches(auto words) { return words >> kIdBits & kMostBranches; }
  static auto instructions(auto words) { return words >> (kIdBits + 3); }
};

// A target that an indirect branch has had. One look-up gives both the code and the leg.
struct alignas(32) Edge {
  u64 target;
  u64 trace_word;
  const Entrance* entrance;
  u32 unit;  // Whose branch it is; never 0.
};

// A hash table in which translated code looks from an edge's home on, up to an empty slot.
class EdgeTable {
 public:
  static u32 salt(u32 unit) { return unit * 0x9E37'79B9 >> 8; }

  // The home is at the low bits of target plus salt.
  const Edge* slots() { return &slot(0); }
  u64 mask() const { return mask_; }

  bool contains(u32 unit, u64 target) { return find(unit, target).unit != 0; }
  void add(const Edge& edge);
  void clear();

 private:
  static constexpr u64 kSlotsPerEdge = 4;
  static constexpr u64 kFirstMask = low_bits(12);

  Edge& slot(u64 index) { return *reinterpret_cast<Edge*>(memory_.at(index * sizeof(Edge))); }
  Edge& find(u32 unit, u64 target);
  std::vector<Edge> take_all();

  // A search does not wrap round, but runs on past the last home.
  HostRegion memory_{2 * kSlotsPerEdge * TraceWord::kMostLegs * sizeof(Edge),
                     HostRegion::Use::data};
  u64 mask_ = kFirstMask;
  u64 size_ = 0;
};

}  // namespace lbrsim::isa::translator
