// Where the operands of a vector instruction can be, and how each place is read and written.
#pragma once

#include <tuple>

#include "isa/semantics.hpp"
#include "isa/simd/host.hpp"
#include "isa/x87/image.hpp"

namespace lbrsim::isa::simd {

enum class Place : u8 {
  none,
  mmx,
  xmm,      // A write keeps the upper half of the ymm register,
  vex_xmm,  // and here clears it.
  ymm,
  gpr32,
  gpr64,
  flags,  // Takes a result made by `as_flags`.
  memory8,
  memory16,
  memory32,
  memory64,
  memory128,
  memory256,
  aligned128,
  aligned256,
};

inline constexpr unsigned kPlaces = static_cast<unsigned>(Place::aligned256) + 1;

constexpr bool is_memory(Place place) { return place >= Place::memory8; }
constexpr bool is_vector_register(Place place) {
  return place >= Place::mmx && place <= Place::ymm;
}

constexpr unsigned bytes_of(Place place) {
  switch (place) {
    case Place::memory8: return 1;
    case Place::memory16: return 2;
    case Place::gpr32:
    case Place::memory32: return 4;
    case Place::xmm:
    case Place::vex_xmm:
    case Place::memory128:
    case Place::aligned128: return 16;
    case Place::ymm:
    case Place::memory256:
    case Place::aligned256: return 32;
    default: return 8;
  }
}

template <Place place>
using TypeAt = std::tuple_element_t<std::countr_zero(bytes_of(place)),
                                    std::tuple<u8, u16, u32, u64, HalfVector, Vector>>;

// An instruction that sets ZF, PF and CF and clears the other status flags returns this.
inline Vector as_flags(bool zero, bool parity, bool carry) {
  return Vector{(zero ? rflags::kZero : 0) | (parity ? rflags::kParity : 0) |
                (carry ? rflags::kCarry : 0)};
}

// The MMX registers are the x87's, so an x87 exception that is waiting is delivered first,
inline void check_mmx_usable(const Cpu& cpu, const Op& op) {
  if ((cpu.regs.x87.status & x87::kErrorPending) != 0) raise(op, vectors::kX87Error);
}

// and using one leaves the x87 stack full.
inline void enter_mmx_mode(X87State& x87) {
  x87.top = 0;
  x87.occupied = 0xFF;
}

template <Place place>
u64 checked_address(const Cpu& cpu, const Op& op) {
  const u64 address = cpu.address(op);
  if constexpr (place == Place::aligned128 || place == Place::aligned256) {
    if (address % bytes_of(place) != 0) raise(op, vectors::kGeneralProtection);
  }
  return address;
}

// `reg` is as in Op::operand.
template <Place place>
Vector read_place(Cpu& cpu, const Op& op, u8 reg) {
  using T = TypeAt<place>;
  if constexpr (is_memory(place)) {
    return repeated(cpu.load<T>(op, checked_address<place>(cpu, op)));
  } else if constexpr (place == Place::mmx) {
    check_mmx_usable(cpu, op);
    return repeated(cpu.regs.x87.physical[reg].significand);
  } else if constexpr (is_vector_register(place)) {
    T value;
    std::memcpy(&value, &cpu.regs.ymm[reg], sizeof value);
    return repeated(value);
  } else if constexpr (place == Place::gpr32 || place == Place::gpr64) {
    return repeated(read_gpr_at<T>(cpu, reg));
  } else {
    return Vector{};
  }
}

template <Place place>
void write_place(Cpu& cpu, const Op& op, u8 reg, Vector result) {
  const auto value = low_part<TypeAt<place>>(result);
  if constexpr (is_memory(place)) {
    cpu.store(op, checked_address<place>(cpu, op), value);
  } else if constexpr (place == Place::mmx) {
    cpu.regs.x87.physical[reg] = {.significand = value, .sign_and_exponent = 0xFFFF};
    enter_mmx_mode(cpu.regs.x87);
  } else if constexpr (place == Place::vex_xmm) {
    write_place<Place::ymm>(cpu, op, reg, zero_extended(value));
  } else if constexpr (is_vector_register(place)) {
    std::memcpy(cpu.regs.ymm[reg].bytes.data(), &value, sizeof value);
  } else if constexpr (place == Place::gpr32 || place == Place::gpr64) {
    write_gpr_at(cpu, reg, value);
  } else if constexpr (place == Place::flags) {
    Flags& flags = cpu.regs.flags;
    flags = {.carry = (value & rflags::kCarry) != 0,
             .zero = (value & rflags::kZero) != 0,
             .control = flags.control};
    flags.set_parity((value & rflags::kParity) != 0);
  }
}

}  // namespace lbrsim::isa::simd
