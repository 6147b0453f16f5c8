// Has the host's x87 run an instruction on the guest's state, so that results, condition codes,
// stack faults and exceptions are the hardware's own.
#pragma once

#include "isa/x87/state.hpp"

namespace lbrsim::isa::x87 {

struct HostInstruction {
  u16 routine;
  // If not 0, the instruction may take the quick way: it sets these condition codes and no others,
  // uses only the top `depth` registers, and changes tags only by pushing and popping.
  u16 condition_codes;
  u8 depth;
};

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
