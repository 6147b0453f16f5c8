#pragma once

#include <optional>
#include <span>

#include "isa/block.hpp"
#include "isa/instruction.hpp"

namespace lbrsim::isa {

// Decodes the block at the CPU's rip from `code`. Gives nothing if the first instruction goes on
// beyond `code`. If the first instruction cannot run, throws Fault, or Error where the fault is
// ours; a later one ends the block and has its turn only if it is reached.
std::optional<Block> decode_block(Cpu& cpu, std::span<const u8> code, unsigned max_instructions);

// The instruction's operands and handler. The handler is null if no family has one.
Op bind(const Instruction& instruction);

// Leaves a block with rip at `address`.
Op leaving_op(u64 address);

}  // namespace lbrsim::isa
