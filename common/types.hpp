// Fixed-width integers and bit helpers. Freestanding: the simulated kernel uses them too.
#pragma once

#include <cstddef>
#include <cstdint>

namespace lbrsim {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i8 = std::int8_t;
using i16 = std::int16_t;
using i32 = std::int32_t;
using i64 = std::int64_t;

inline constexpr u64 kNever = ~u64{0};

constexpr u64 bit(unsigned index) { return u64{1} << index; }

constexpr u64 low_bits(unsigned count) { return count >= 64 ? ~u64{0} : bit(count) - 1; }

// Bits `high` down to `low` of `value`, as the manuals write them.
constexpr u64 field(u64 value, unsigned high, unsigned low) {
  return (value >> low) & low_bits(high - low + 1);
}

constexpr u64 sign_extend(u64 value, unsigned width) {
  return static_cast<u64>(static_cast<i64>(value << (64 - width)) >> (64 - width));
}

constexpr bool is_kernel_address(u64 address) { return (address >> 63) != 0; }

}  // namespace lbrsim
