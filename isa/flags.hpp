#pragma once

#include <type_traits>

#include "common/types.hpp"

namespace lbrsim::isa {

namespace rflags {
inline constexpr u64 kCarry = bit(0);
inline constexpr u64 kAlwaysOne = bit(1);
inline constexpr u64 kParity = bit(2);
inline constexpr u64 kAdjust = bit(4);
inline constexpr u64 kZero = bit(6);
inline constexpr u64 kSign = bit(7);
inline constexpr u64 kTrap = bit(8);
inline constexpr u64 kInterrupt = bit(9);
inline constexpr u64 kDirection = bit(10);
inline constexpr u64 kOverflow = bit(11);
inline constexpr u64 kIoPrivilege = bit(12) | bit(13);
inline constexpr u64 kNestedTask = bit(14);
inline constexpr u64 kAlignmentCheck = bit(18);
inline constexpr u64 kIdentification = bit(21);

inline constexpr u64 kStatus = kCarry | kParity | kAdjust | kZero | kSign | kOverflow;
inline constexpr u64 kUserControl =
    kTrap | kDirection | kNestedTask | kAlignmentCheck | kIdentification;
inline constexpr u64 kControl = kUserControl | kInterrupt | kIoPrivilege;
}  // namespace rflags

template <typename T>
constexpr bool top_bit(T value) {
  return static_cast<std::make_signed_t<T>>(value) < 0;
}

// RFLAGS, spread out so that setting a flag is one store. PF and AF are rarely read, so they keep
// the byte that they follow from.
struct Flags {
  // With gaps between them, or the compiler would spend more on joining the stores than they cost.
  alignas(2) bool carry = false;
  alignas(2) bool zero = false;
  alignas(2) bool sign = false;
  alignas(2) bool overflow = false;
  alignas(2) u8 parity_source = 1;  // PF is set if this has an even number of ones.
  alignas(2) u8 adjust_source = 0;  // AF is bit 4 of this.
  u32 control = 0;                  // The bits of rflags::kControl.

  bool parity() const { return __builtin_parity(parity_source) == 0; }
  bool adjust() const { return (adjust_source & rflags::kAdjust) != 0; }
  void set_parity(bool value) { parity_source = value ? 0 : 1; }
  void set_adjust(bool value) { adjust_source = value ? rflags::kAdjust : 0; }

  // ZF, SF and PF.
  template <typename T>
  void set_from_result(T result) {
    zero = result == 0;
    sign = top_bit(result);
    parity_source = static_cast<u8>(result);
  }

  u64 pack() const {
    using namespace rflags;
    return kAlwaysOne | control | (carry ? kCarry : 0) | (parity() ? kParity : 0) |
           (adjust() ? kAdjust : 0) | (zero ? kZero : 0) | (sign ? kSign : 0) |
           (overflow ? kOverflow : 0);
  }

  // Takes the bits of `mask` from `value` and keeps the others.
  void unpack(u64 value, u64 mask = ~u64{0}) {
    using namespace rflags;
    value = (value & mask) | (pack() & ~mask);
    carry = (value & kCarry) != 0;
    zero = (value & kZero) != 0;
    sign = (value & kSign) != 0;
    overflow = (value & kOverflow) != 0;
    set_parity((value & kParity) != 0);
    set_adjust((value & kAdjust) != 0);
    control = static_cast<u32>(value & kControl);
  }

  // The condition of jcc, setcc and cmovcc whose code is the opcode's low four bits.
  template <unsigned code>
  bool holds() const {
    constexpr bool negated = code % 2 == 1;
    switch (code / 2) {
      case 0: return overflow != negated;
      case 1: return carry != negated;
      case 2: return zero != negated;
      case 3: return (carry | zero) != negated;
      case 4: return sign != negated;
      case 5: return parity() != negated;
      case 6: return (sign != overflow) != negated;
      default: return (zero | (sign != overflow)) != negated;
    }
  }
};

}  // namespace lbrsim::isa
