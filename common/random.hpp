#pragma once

#include "common/types.hpp"

namespace lbrsim {

// SplitMix64, whose output differs widely even between neighbouring seeds. Freestanding.
constexpr u64 split_mix(u64& state) {
  u64 value = state += 0x9E37'79B9'7F4A'7C15;
  value = (value ^ value >> 30) * 0xBF58'476D'1CE4'E5B9;
  value = (value ^ value >> 27) * 0x94D0'49BB'1331'11EB;
  return value ^ value >> 31;
}

}  // namespace lbrsim
