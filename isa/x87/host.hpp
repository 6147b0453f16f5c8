// Has the host's x87 run an instruction on the guest's state, so that results, condition codes,
// stack faults and exceptions are the hardware's own.
#pragma once

#include "isa/x87/state.hpp"

namespace lbrsim::isa::x87 {

struct HostInstruction {
  u16 routine;
  // A simple instruction uses only the top `depth` registers, changes tags only by pushing and
  // popping, and sets these condition codes and no others.
  u16 condition_codes = 0;
  u8 depth = kNotSimple;

  static constexpr u8 kNotSimple = 8;
};

// Nothing but the guest's instructions may use the host's x87 between these two.
void lend_to_host(const X87State& state);
void take_from_host(X87State& state);

// The routine for an instruction that is not one of the control instructions.
u16 routine_for(u8 opcode, u8 mod, u8 reg, u8 rm);

// What an instruction reads and writes outside the x87.
struct Outside {
  std::array<u8, 10> memory;
  u8 flags;  // The low byte of RFLAGS.
};

// No error may be pending.
void run_on_host(HostInstruction instruction, X87State& state, Outside& outside);

}  // namespace lbrsim::isa::x87
