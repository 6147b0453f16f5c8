#pragma once

#include <array>

#include "isa/registers.hpp"

namespace lbrsim::isa {

class Cpu;
struct Op;

// Executes `op` and, unless it ends the block, the ops after it.
using Handler = void (*)(Cpu&, const Op*);

namespace addressing {
inline constexpr u8 kFs = 1;
inline constexpr u8 kGs = 2;
inline constexpr u8 k32Bit = 4;
}  // namespace addressing

// One decoded instruction.
struct Op {
  Handler run = nullptr;
  u64 immediate = 0;     // Sign-extended if the instruction does so.
  u64 displacement = 0;  // Absolute if it was relative to rip.
  // The registers among the first three visible operands. For a general register this is its byte
  // offset in Registers::gpr, which also covers ah to bh; for any other, its number.
  std::array<u8, 3> operand{};
  u8 base = kNoRegister;
  u8 index = kNoRegister;
  u8 scale_shift = 0;
  u8 addressing = 0;
  u8 position = 0;  // In its block.
};

// Thrown by an instruction that cannot complete. It has changed nothing that a retry would see.
struct Fault {
  // Not an exception of x86: the block was rewritten while it ran, and must be decoded again.
  static constexpr u8 kCodeChanged = 0xFF;

  u8 vector;
  u32 error_code = 0;
  u8 position = 0;  // The instructions of the block before this one have completed.
};

[[noreturn]] void raise(const Op& op, u8 vector, u32 error_code = 0);

}  // namespace lbrsim::isa
