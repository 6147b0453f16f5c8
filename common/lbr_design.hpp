// What there is to know about an LBR in order to drive it. Freestanding.
#pragma once

#include "common/types.hpp"

namespace lbrsim {

inline constexpr u32 kMaxLbrDepth = 1024;

// The first eight have the numbers that IA32_PERF_CAPABILITIES gives them.
enum class LbrFormat : u8 {
  packed_32,
  linear,
  effective,
  flags,
  tsx_flags,
  info,
  timed,
  linear_info,
  architectural,
  amd,
};

// On a coarse filter, the two bits that discard jumps also discard calls and returns.
enum class LbrFilter : u8 { none, coarse, fine };

// The driver finds this by probing; lbr::Config can give it without a machine.
struct LbrDesign {
  LbrFormat format;
  LbrFormat reported_format;
  u32 depth;
  LbrFilter filter;
  bool call_stack;
  bool bulk_save;
};

// The others show their newest record as entry 0.
constexpr bool has_tos(LbrFormat format) { return format < LbrFormat::architectural; }

constexpr bool is_power_of_two(u64 value) { return (value & (value - 1)) == 0; }

}  // namespace lbrsim
