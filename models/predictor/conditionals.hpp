// Conditional branches in a row, as the predictors of direction take them.
#pragma once

#include <immintrin.h>

#include <cstring>

#include "common/types.hpp"

namespace lbrsim::predictor {

inline constexpr unsigned kLanes = 8;
using Lanes = u32 __attribute__((vector_size(4 * kLanes)));

inline Lanes load_lanes(const u32* from) {
  Lanes lanes;
  std::memcpy(&lanes, from, sizeof lanes);
  return lanes;
}

// Unlike memcpy, this tells the compiler that only words change.
inline void store_lanes(u32* to, Lanes lanes) {
  using Unaligned [[gnu::aligned(alignof(u32))]] = Lanes;
  *reinterpret_cast<Unaligned*>(to) = lanes;
}

// A bit for each lane whose top bit is set.
inline unsigned lanes_where(auto holds) {
  return _mm256_movemask_ps(reinterpret_cast<__m256>(holds));
}

struct Conditionals {
  static constexpr unsigned kSlack = 2 * kLanes;  // How far beyond their end both rows can be read.
  static constexpr u64 kMixer = 0x9E37'79B9'7F4A'7C15;
  static constexpr u32 kTaken = bit(31);

  static u32 seed_of(u64 address) { return static_cast<u32>(address * kMixer >> 32); }
  // The low bits of the address, below the outcome.
  static u32 key_of(u64 address, bool taken) {
    return (static_cast<u32>(address) & ~kTaken) | (taken ? kTaken : 0);
  }

  bool is_taken(std::size_t branch) const { return (keys[branch] & kTaken) != 0; }

  const u32* seeds;
  const u32* keys;
  std::size_t count;
};

}  // namespace lbrsim::predictor
