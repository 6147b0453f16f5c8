#include "models/lbr/history_split.hpp"

#include <array>
#include <utility>

namespace lbrsim::lbr {
namespace {

constexpr u32 kKindsOfLegs = low_bits(bit(LegId::kKindBits)) - 1;

}  // namespace

HistorySplit split_history(const Legs& legs, const Filter& filter, u32 depth,
                           std::vector<RetiredBranch>& room) {
  const u32 kept_kinds = filter.kept_kinds(legs.user) & kKindsOfLegs;
  if (kept_kinds == 0) return {};
  const auto is_kept = [=](u32 id) { return kept_kinds >> (id & LegId::kKindMask) & 1; };

  // One more than the depth, for the time from which the oldest record counts its cycles.
  room.resize(depth + 1);
  RetiredBranch* oldest = room.data() + room.size();
  const LegId* const ids = legs.ids.data();
  std::size_t head = legs.ids.size();
  u32 branches = legs.branches;
  for (u64 instructions = legs.instructions_after; head > 0 && oldest != room.data();) {
    const LegId id = ids[--head];
    const Leg& leg = legs[id];
    if (is_kept(id.bits)) legs.write_taken_branch(leg, instructions, branches, *--oldest);
    instructions -= leg.instructions;
    branches -= leg.branches;
  }

  const std::span<const RetiredBranch> tail(oldest, room.data() + room.size());
  if (kept_kinds == kKindsOfLegs) {
    return {legs.taken_branches - static_cast<u32>(tail.size()), tail};
  }
  u32 overwritten = 0;
  for (std::size_t index = 0; index < head; ++index) overwritten += is_kept(ids[index].bits);
  return {overwritten, tail};
}

[[gnu::flatten]] std::span<const RetiredBranch> kept_branches(const Legs& legs,
                                                              const Filter& filter,
                                                              std::vector<RetiredBranch>& room) {
  const u32 kept_kinds = filter.kept_kinds(legs.user) & kKindsOfLegs;
  if (kept_kinds == 0) return {};
  if (room.size() < legs.taken_branches) room.resize(legs.taken_branches);
  RetiredBranch* end = room.data();

  // They are first picked out without a jump that the host would have to guess.
  struct Kept {
    u64 instructions;
    u32 branches;
    LegId id;
  };
  std::array<Kept, 256> kept;
  Kept* next = kept.data();
  const auto write = [&] {
    for (const Kept& one : std::span(kept.data(), std::exchange(next, kept.data()))) {
      legs.write_taken_branch(legs[one.id], one.instructions, one.branches, *end++);
    }
  };
  u64 instructions = legs.instructions_before;
  u32 branches = 0;
  for (const LegId id : legs.ids) {
    const Leg& leg = legs[id];
    *next = {instructions += leg.instructions, branches += leg.branches, id};
    next += kept_kinds >> static_cast<unsigned>(id.taken()) & 1;
    if (next == kept.data() + kept.size()) write();
  }
  write();
  return {room.data(), end};
}

}  // namespace lbrsim::lbr
