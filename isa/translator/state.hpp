#pragma once

#include <array>

#include "common/types.hpp"

namespace lbrsim::isa::translator {

// Runs one instruction of a unit, which `step` names. The code then goes on at `way_back`, unless
// this returns false.
using Interpret = bool (*)(void* translator, u32 step, const u8* way_back) noexcept;

// What translated code reads and writes beside the guest's registers. It lies in the Cpu so that
// one host register reaches both.
struct State {
  static constexpr u32 kMostTimed = 64000;  // Instructions in a run.
  static constexpr unsigned kCountBits = 16;
  static_assert(kMostTimed + 1 < bit(kCountBits));

  // A unit takes all its instructions from this as it begins, unless that would use it up. In timed
  // code they are above a count of the units begun, which the same subtraction advances.
  i64 allowance = 0;
  u32 refused_unit = 0;  // The one that did not begin, or 0.

  u16 flags = 0;         // The status flags, as `lahf` and `seto al` leave them in ax.
  bool has_x87 = false;  // Whether the host's x87 holds the guest's state.

  // These two are kept while an indirect call pushes its return address.
  const void* edge = nullptr;
  const u8* target_source = nullptr;

  const void* edges = nullptr;
  u64 edge_mask = 0;
  u64* stack_pointers = nullptr;
  u64* trace = nullptr;  // The code's own rsp. It pushes legs or, if timed, uses.
  void* host_stack = nullptr;
  void* translator = nullptr;
  std::array<u8*, 16> anchors{};                // By the guest's register: see anchors.hpp.
  std::array<u32, kMostTimed + 16> timed_legs;  // Trace words, from the second on.
};

}  // namespace lbrsim::isa::translator
