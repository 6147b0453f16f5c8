// All that one instruction can see and change, in a form that suits the host and the simulator.
#pragma once

#include <array>
#include <optional>

#include "isa/memory/physical_memory.hpp"

namespace lbrsim::isa::test {

// Both sides have these pages, at addresses that 32 bits can reach, and none near them.
inline constexpr u64 kCodePage = 0x1000'0000;
inline constexpr u64 kCode = kCodePage + 0x800;
inline constexpr u64 kData = 0x1010'0000;
inline constexpr u64 kReadOnlyData = kData + 2 * kPageSize;
inline constexpr u64 kDataEnd = kReadOnlyData + kPageSize;
inline constexpr u64 kGsBase = 0x4'0040;

inline constexpr u8 kInt3 = 0xCC;  // Follows the instruction.

// XSAVE's standard layout.
struct alignas(64) ExtendedState {
  using Slot = std::array<u64, 2>;

  u16 x87_control;
  u16 x87_status;
  u16 x87_occupied;
  std::array<u16, 9> x87_pointers;
  u32 mxcsr;
  u32 mxcsr_mask;
  std::array<Slot, 8> st;
  std::array<Slot, 16> xmm;
  std::array<u8, 96> unused;
  std::array<u64, 8> header;
  std::array<Slot, 16> ymm_high;
};

struct State {
  std::array<u64, 16> gpr;
  u64 rip;
  u64 rflags;
  ExtendedState extended;
  std::array<u8, kDataEnd - kData> data;
  std::optional<u8> fault;
};

}  // namespace lbrsim::isa::test
