// Guest and host are both x86-64, so most instructions run as themselves, with other operands.
#pragma once

#include <optional>

#include "isa/instruction.hpp"
#include "isa/registers.hpp"

namespace lbrsim::isa::translator {

struct Reencoded {
  // A register of the guest's that is in memory, and the host's that stands in for it.
  struct Borrowed {
    Gpr guest = kNoRegister;
    Gpr host = kNoRegister;
    bool is_read = false;
    bool is_written = false;
  };

  std::array<u8, kMaxInstructionLength> bytes;
  u8 length = 0;
  std::array<Borrowed, 2> borrowed;
};

// Of any width.
Gpr gpr_of(ZydisRegister reg);

// The operand through which the instruction reads or writes memory, unless that is the stack's top.
const ZydisDecodedOperand* memory_operand(const Instruction& instruction);

// Whether the host may run it as it is: it reaches memory through one operand at most, has no
// hidden operand but rax to rbx and the flags, and needs no state beyond MXCSR, ymm0 to ymm15 and
// the x87. With exceptions masked, misalignment and division are the only ways in which it can then
// fault.
bool can_run_on_host(const Instruction& instruction);

// What its memory operand must be a multiple of, lest the host fault.
unsigned required_alignment(const Instruction& instruction);

// With the host's registers, and with its memory operand at kAddress. `code` starts with it.
std::optional<Reencoded> reencode(const Instruction& instruction, std::span<const u8> code);

// The same with its memory operand so far beyond kAddress, unless it would then be too long.
std::optional<Reencoded> displaced(Reencoded host, u32 displacement);

}  // namespace lbrsim::isa::translator
