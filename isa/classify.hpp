// Facts about an instruction that decide how it is run.
#pragma once

#include "isa/block.hpp"
#include "isa/instruction.hpp"

namespace lbrsim::isa {

BranchKind branch_kind(const Instruction& instruction);
BlockKind block_kind(const Instruction& instruction);

// It has one of the eight escape opcodes, or is fwait.
bool is_x87(const Instruction& instruction);

// Raises #GP outside ring 0.
bool is_privileged(const Instruction& instruction);

// Defined to raise #UD.
bool is_always_invalid(const Instruction& instruction);

}  // namespace lbrsim::isa
