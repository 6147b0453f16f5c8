#include "models/predictor/outlines.hpp"

#include <immintrin.h>

#include <cstring>
#include <utility>

#include "models/predictor/targets.hpp"

namespace lbrsim::predictor {
namespace {

using Addresses = u64 __attribute__((vector_size(4 * sizeof(u64))));
using Origins = u32 __attribute__((vector_size(8 * sizeof(u32))));

Addresses widen(const u16* four) {
  return reinterpret_cast<Addresses>(
      _mm256_cvtepu16_epi64(_mm_loadl_epi64(reinterpret_cast<const __m128i*>(four))));
}

template <typename T>
void put(void* place, T value) {
  std::memcpy(place, &value, sizeof value);
}

}  // namespace

void Outlines::learn_new_legs(const Legs& legs) {
  if (std::exchange(edition_, legs.edition) != legs.edition) outlines_.clear();
  for (const Leg& leg : legs.known.subspan(outlines_.size())) {
    Outline& outline = outlines_.emplace_back(Outline{.to = leg.to, .branches = leg.branches});
    if (leg.branches == 0) continue;
    outline.from = leg.sites[leg.branches - 1].from;
    outline.length = leg.sites[leg.branches - 1].length;
    for (unsigned site = 0; site < leg.branches; ++site) {
      outline.bytes_before_last[site] = static_cast<u16>(outline.from - leg.sites[site].from);
    }
  }
}

void Outlines::make_room(std::size_t count) {
  starts_.resize(count);
  endings_.resize(lists_.size() * count);
  addresses_.resize(count);
  outcomes_.resize(count);
  origins_.resize(count);
}

// Each leg writes all that it could add to each list, and the next overwrites what it does not.
void Outlines::take(const Legs& legs, u64& path) {
  static_assert(kStride == sizeof(Origins) / sizeof(u32));
  if (edition_ != legs.edition || outlines_.size() != legs.known.size()) learn_new_legs(legs);
  const std::size_t room = legs.branches + legs.ids.size() + kStride;
  if (room > starts_.size()) make_room(2 * room);
  list_conditionals(legs.ids);
  list_endings(legs.ids, path);
}

void Outlines::list_endings(std::span<const LegId> ids, u64& last_path) {
  const Outline* const outlines = outlines_.data();
  Start* const starts = starts_.data();
  Ending* const first_targeted = endings_.data();
  Ending* const first_stacked = first_targeted + ids.size();
  Ending *targeted = first_targeted, *stacked = first_stacked;
  u64 path = last_path;
  for (u64 place = 0; place < ids.size(); ++place) {
    const LegId id = ids[place];
    const u64 kind = static_cast<u64>(id.taken());
    *targeted = *stacked = std::bit_cast<Ending>(place << 32 | id.bits);
    targeted += kind - 1 < static_cast<u64>(BranchKind::ret) - 1 ? 1 : 0;
    stacked += kind >= static_cast<u64>(BranchKind::call) ? 1 : 0;
    starts[place].path = path;
    const u64 next = IndirectPredictor::path_after(path, outlines[id.number()].to);
    path = __builtin_expect_with_probability(kind != 0, true, 0.5) ? next : path;
  }
  last_path = path;
  lists_ = {{{first_targeted, targeted}, {first_stacked, stacked}}};
}

void Outlines::list_conditionals(std::span<const LegId> ids) {
  const Outline* const outlines = outlines_.data();
  Start* start = starts_.data();
  u64* const addresses = addresses_.data();
  u8* const outcomes = outcomes_.data();
  Origin* const origins = origins_.data();
  Origins next_origins{0, 1, 2, 3, 4, 5, 6, 7};
  u64 count = 0;
  u32 branches = 0;
  for (const LegId id : ids) {
    const Outline& leg = outlines[id.number()];
    const u32 sites = leg.branches;
    const Addresses first = leg.from - widen(&leg.bytes_before_last[0]);
    const Addresses second = leg.from - widen(&leg.bytes_before_last[4]);
    put(addresses + count, first);
    put(addresses + count + 4, second);
    put(outcomes + count, u64{id.taken() == BranchKind::conditional} << 8 * sites >> 8);
    put(origins + count, next_origins);
    next_origins += kStride;
    start++->branch = branches;
    branches += sites;
    count += sites - (id.taken() > BranchKind::conditional ? 1 : 0);
  }
  conditionals_ = count;
}

}  // namespace lbrsim::predictor
