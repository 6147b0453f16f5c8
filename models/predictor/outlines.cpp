#include "models/predictor/outlines.hpp"

#include <immintrin.h>

#include <cstring>
#include <utility>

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

// Each leg writes the most conditional branches that it could have, and the next overwrites those
// that it has not.
void Outlines::take(const Legs& legs) {
  static_assert(kStride == sizeof(Origins) / sizeof(u32));
  if (edition_ != legs.edition || outlines_.size() != legs.known.size()) learn_new_legs(legs);
  ids_ = legs.ids;
  if (const std::size_t room = legs.branches + ids_.size() + kStride; room > chosen_.size()) {
    first_branches_.resize(2 * room);
    chosen_.resize(2 * room);
    addresses_.resize(2 * room);
    outcomes_.resize(2 * room);
    origins_.resize(2 * room);
  }

  const Outline* const outlines = outlines_.data();
  u32* first_branch = first_branches_.data();
  u64* const addresses = addresses_.data();
  u8* const outcomes = outcomes_.data();
  Origin* const origins = origins_.data();
  Origins next_origins{0, 1, 2, 3, 4, 5, 6, 7};
  u64 count = 0;
  u32 branches = 0;
  for (const LegId id : legs.ids) {
    const Outline& leg = outlines[id.number()];
    const u32 sites = leg.branches;
    const Addresses first = leg.from - widen(&leg.bytes_before_last[0]);
    const Addresses second = leg.from - widen(&leg.bytes_before_last[4]);
    put(addresses + count, first);
    put(addresses + count + 4, second);
    put(outcomes + count, u64{id.taken() == BranchKind::conditional} << 8 * sites >> 8);
    put(origins + count, next_origins);
    next_origins += kStride;
    *first_branch++ = branches;
    branches += sites;
    count += sites - (id.taken() > BranchKind::conditional ? 1 : 0);
  }
  conditionals_ = count;
}

}  // namespace lbrsim::predictor
