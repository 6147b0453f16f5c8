#include "isa/instruction.hpp"

#include <Zydis/Zydis.h>
#include <fmt/format.h>

#include <optional>

namespace lbrsim::isa {
namespace {

ZydisDecoder make_decoder(Level level) {
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  // Without these extensions their encodings are no-ops, or branches with an ignored prefix.
  for (const ZydisDecoderMode mode :
       {ZYDIS_DECODER_MODE_MPX, ZYDIS_DECODER_MODE_CET, ZYDIS_DECODER_MODE_CLDEMOTE}) {
    ZydisDecoderEnableMode(&decoder, mode, ZYAN_FALSE);
  }
  // And these are bsr and bsf.
  for (const ZydisDecoderMode mode : {ZYDIS_DECODER_MODE_LZCNT, ZYDIS_DECODER_MODE_TZCNT}) {
    ZydisDecoderEnableMode(&decoder, mode, level >= Level::v3 ? ZYAN_TRUE : ZYAN_FALSE);
  }
  return decoder;
}

std::optional<ZydisDisassembledInstruction> disassembled(std::span<const u8> code, u64 address) {
  ZydisDisassembledInstruction instruction;
  const ZyanStatus status = ZydisDisassembleIntel(ZYDIS_MACHINE_MODE_LONG_64, address, code.data(),
                                                  code.size(), &instruction);
  return ZYAN_SUCCESS(status) ? std::optional(instruction) : std::nullopt;
}

// With 32-bit addresses, Zydis 4.0 takes the SIB byte's "no base" for r13d.
void mend_missing_base(Instruction& instruction) {
  if (instruction.info.raw.modrm.mod != 0) return;
  for (unsigned index = 0; index < instruction.operand_count(); ++index) {
    ZydisDecodedOperandMem& memory = instruction.operands[index].mem;
    if (instruction.is_memory(index) && memory.base == ZYDIS_REGISTER_R13D) {
      memory.base = ZYDIS_REGISTER_NONE;
      memory.disp = {ZYAN_TRUE, instruction.info.raw.disp.value};
    }
  }
}

}  // namespace

ZydisRegisterClass Instruction::register_class(unsigned operand) const {
  return is_register(operand) ? ZydisRegisterGetClass(operands[operand].reg.value)
                              : ZYDIS_REGCLASS_INVALID;
}

DecodeResult decode(std::span<const u8> code, u64 address, Level level, Instruction& instruction) {
  static const std::array decoders{make_decoder(Level::baseline), make_decoder(Level::v2),
                                   make_decoder(Level::v3)};
  instruction.address = address;
  switch (ZydisDecoderDecodeFull(&decoders[static_cast<unsigned>(level)], code.data(), code.size(),
                                 &instruction.info, instruction.operands.data())) {
    case ZYAN_STATUS_SUCCESS: mend_missing_base(instruction); return DecodeResult::ok;
    case ZYDIS_STATUS_NO_MORE_DATA: return DecodeResult::truncated;
    case ZYDIS_STATUS_INSTRUCTION_TOO_LONG: return DecodeResult::too_long;
    default: return DecodeResult::invalid;
  }
}

std::string disassemble(std::span<const u8> code, u64 address) {
  const auto instruction = disassembled(code, address);
  return instruction ? instruction->text : "an invalid encoding";
}

std::string describe(std::span<const u8> code, u64 address) {
  const auto instruction = disassembled(code, address);
  const auto length =
      instruction ? instruction->info.length : std::min<std::size_t>(code.size(), 8);
  return fmt::format("{} ({:02x}) at {:#x}", disassemble(code, address),
                     fmt::join(code.first(length), " "), address);
}

}  // namespace lbrsim::isa
