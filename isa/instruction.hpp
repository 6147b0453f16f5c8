#pragma once

#include <Zydis/DecoderTypes.h>

#include <array>
#include <span>
#include <string>

#include "isa/config.hpp"

namespace lbrsim::isa {

inline constexpr unsigned kMaxInstructionLength = 15;

// One instruction as Zydis describes it.
struct Instruction {
  u64 address;
  ZydisDecodedInstruction info;
  std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> operands;

  ZydisMnemonic mnemonic() const { return info.mnemonic; }
  u64 end() const { return address + info.length; }
  unsigned operand_count() const { return info.operand_count_visible; }
  unsigned bits(unsigned operand) const { return operands[operand].size; }
  bool is_register(unsigned operand) const { return is(operand, ZYDIS_OPERAND_TYPE_REGISTER); }
  bool is_memory(unsigned operand) const { return is(operand, ZYDIS_OPERAND_TYPE_MEMORY); }
  bool is_immediate(unsigned operand) const { return is(operand, ZYDIS_OPERAND_TYPE_IMMEDIATE); }

  bool is(unsigned operand, ZydisOperandType type) const {
    return operand < info.operand_count && operands[operand].type == type;
  }

  ZydisRegisterClass register_class(unsigned operand) const;
};

enum class DecodeResult { ok, truncated, too_long, invalid };

// Encodings that older CPUs read differently, such as tzcnt and endbr64, are read as a CPU of this
// level reads them.
DecodeResult decode(std::span<const u8> code, u64 address, Level level, Instruction& instruction);

// In Intel syntax.
std::string disassemble(std::span<const u8> code, u64 address);

// "vaddps ymm0, ymm0, ymm1 (c5 fc 58 c1) at 0x401000", for messages.
std::string describe(std::span<const u8> code, u64 address);

}  // namespace lbrsim::isa
