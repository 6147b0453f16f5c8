#include "isa/translator/reencode.hpp"

#include <Zydis/Zydis.h>

#include <algorithm>
#include <cstring>

#include "isa/classify.hpp"
#include "isa/translator/host_registers.hpp"

namespace lbrsim::isa::translator {
namespace {

bool is_gpr(ZydisRegister reg) { return reg >= ZYDIS_REGISTER_AL && reg <= ZYDIS_REGISTER_R15; }

// `gpr` at the width of `like`, which is not one of ah to bh.
ZydisRegister as_wide_as(ZydisRegister like, Gpr gpr) {
  const ZydisRegisterClass kind = ZydisRegisterGetClass(like);
  return ZydisRegisterEncode(kind, kind == ZYDIS_REGCLASS_GPR8 && gpr >= kRsp ? gpr + 4 : gpr);
}

bool is_plain_integer(const Instruction& instruction) {
  const ZydisInstructionCategory category = instruction.info.meta.category;
  if (category == ZYDIS_CATEGORY_CMOV || category == ZYDIS_CATEGORY_SETCC ||
      category == ZYDIS_CATEGORY_CONVERT) {
    return instruction.info.meta.isa_ext == ZYDIS_ISA_EXT_BASE ||
           instruction.info.meta.isa_ext == ZYDIS_ISA_EXT_LONGMODE;
  }
  switch (instruction.mnemonic()) {
    // clang-format off
    case ZYDIS_MNEMONIC_MOV: case ZYDIS_MNEMONIC_MOVZX: case ZYDIS_MNEMONIC_MOVSX:
    case ZYDIS_MNEMONIC_MOVSXD: case ZYDIS_MNEMONIC_MOVBE: case ZYDIS_MNEMONIC_XCHG:
    case ZYDIS_MNEMONIC_ADD: case ZYDIS_MNEMONIC_ADC: case ZYDIS_MNEMONIC_SUB:
    case ZYDIS_MNEMONIC_SBB: case ZYDIS_MNEMONIC_AND: case ZYDIS_MNEMONIC_OR:
    case ZYDIS_MNEMONIC_XOR: case ZYDIS_MNEMONIC_CMP: case ZYDIS_MNEMONIC_TEST:
    case ZYDIS_MNEMONIC_NOT: case ZYDIS_MNEMONIC_NEG: case ZYDIS_MNEMONIC_INC:
    case ZYDIS_MNEMONIC_DEC: case ZYDIS_MNEMONIC_MUL: case ZYDIS_MNEMONIC_IMUL:
    case ZYDIS_MNEMONIC_MULX: case ZYDIS_MNEMONIC_SHL: case ZYDIS_MNEMONIC_SHR:
    case ZYDIS_MNEMONIC_SAR: case ZYDIS_MNEMONIC_ROL: case ZYDIS_MNEMONIC_ROR:
    case ZYDIS_MNEMONIC_SHLX: case ZYDIS_MNEMONIC_SHRX: case ZYDIS_MNEMONIC_SARX:
    case ZYDIS_MNEMONIC_RORX: case ZYDIS_MNEMONIC_BSF: case ZYDIS_MNEMONIC_BSR:
    case ZYDIS_MNEMONIC_POPCNT: case ZYDIS_MNEMONIC_LZCNT: case ZYDIS_MNEMONIC_TZCNT:
    case ZYDIS_MNEMONIC_ANDN: case ZYDIS_MNEMONIC_BEXTR: case ZYDIS_MNEMONIC_BZHI:
    case ZYDIS_MNEMONIC_BLSI: case ZYDIS_MNEMONIC_BLSR: case ZYDIS_MNEMONIC_BLSMSK:
    case ZYDIS_MNEMONIC_PDEP: case ZYDIS_MNEMONIC_PEXT: case ZYDIS_MNEMONIC_XADD:
    case ZYDIS_MNEMONIC_CMPXCHG: case ZYDIS_MNEMONIC_STC: case ZYDIS_MNEMONIC_CLC:
    case ZYDIS_MNEMONIC_CMC: return true;
    // The manuals leave some results of 16 bits undefined, and the divider is guarded at 32 and 64.
    case ZYDIS_MNEMONIC_SHLD: case ZYDIS_MNEMONIC_SHRD: case ZYDIS_MNEMONIC_BSWAP:
    case ZYDIS_MNEMONIC_DIV: case ZYDIS_MNEMONIC_IDIV: return instruction.bits(0) >= 32;
    // An index in a register reaches beyond the operand.
    case ZYDIS_MNEMONIC_BT: case ZYDIS_MNEMONIC_BTS: case ZYDIS_MNEMONIC_BTR:
    case ZYDIS_MNEMONIC_BTC: return instruction.is_register(0) || instruction.is_immediate(1);
    // clang-format on
    default: return false;
  }
}

bool is_plain_vector(const Instruction& instruction) {
  switch (instruction.mnemonic()) {
    // clang-format off
    case ZYDIS_MNEMONIC_LDMXCSR: case ZYDIS_MNEMONIC_VLDMXCSR: case ZYDIS_MNEMONIC_STMXCSR:
    case ZYDIS_MNEMONIC_VSTMXCSR: case ZYDIS_MNEMONIC_MASKMOVDQU: case ZYDIS_MNEMONIC_VMASKMOVDQU:
    case ZYDIS_MNEMONIC_VMASKMOVPS: case ZYDIS_MNEMONIC_VMASKMOVPD: case ZYDIS_MNEMONIC_VPMASKMOVD:
    case ZYDIS_MNEMONIC_VPMASKMOVQ: case ZYDIS_MNEMONIC_CVTPI2PS: case ZYDIS_MNEMONIC_CVTPI2PD:
      return false;
    case ZYDIS_MNEMONIC_VZEROUPPER: case ZYDIS_MNEMONIC_VZEROALL: case ZYDIS_MNEMONIC_CRC32:
      return true;
    // clang-format on
    default: break;
  }
  switch (instruction.info.meta.isa_ext) {
    // clang-format off
    case ZYDIS_ISA_EXT_SSE: case ZYDIS_ISA_EXT_SSE2: case ZYDIS_ISA_EXT_SSE3:
    case ZYDIS_ISA_EXT_SSSE3: case ZYDIS_ISA_EXT_SSE4: case ZYDIS_ISA_EXT_AVX:
    case ZYDIS_ISA_EXT_AVX2: case ZYDIS_ISA_EXT_F16C: case ZYDIS_ISA_EXT_FMA:
    case ZYDIS_ISA_EXT_AES: case ZYDIS_ISA_EXT_AVXAES: case ZYDIS_ISA_EXT_PCLMULQDQ:
    case ZYDIS_ISA_EXT_SHA:
      break;
    // clang-format on
    default: return false;
  }
  // That leaves out fences, prefetches, and fxsave and its kin.
  const auto operands = std::span(instruction.operands).first(instruction.operand_count());
  return std::ranges::any_of(operands, [](const ZydisDecodedOperand& operand) {
    return operand.type == ZYDIS_OPERAND_TYPE_REGISTER;
  });
}

// Unlike the rest, these reset the x87, or move a state in which the host has its own addresses.
bool is_plain_x87(const Instruction& instruction) {
  switch (instruction.mnemonic()) {
    // clang-format off
    case ZYDIS_MNEMONIC_FNINIT: case ZYDIS_MNEMONIC_FLDENV: case ZYDIS_MNEMONIC_FNSTENV:
    case ZYDIS_MNEMONIC_FRSTOR: case ZYDIS_MNEMONIC_FNSAVE: return false;
    // clang-format on
    default: return is_x87(instruction);
  }
}

bool is_ordinary(const ZydisDecodedOperand& operand) {
  if (operand.type != ZYDIS_OPERAND_TYPE_REGISTER) return true;
  const ZydisRegisterClass kind = ZydisRegisterGetClass(operand.reg.value);
  return is_gpr(operand.reg.value) || kind == ZYDIS_REGCLASS_XMM || kind == ZYDIS_REGCLASS_YMM;
}

bool overwrites_whole_register(const Instruction& instruction, const ZydisDecodedOperand& operand) {
  const ZydisMnemonic mnemonic = instruction.mnemonic();
  return operand.actions == ZYDIS_OPERAND_ACTION_WRITE && operand.size >= 32 &&
         mnemonic != ZYDIS_MNEMONIC_BSF && mnemonic != ZYDIS_MNEMONIC_BSR;
}

// Null if there is no scratch register left.
Reencoded::Borrowed* borrow(Reencoded& result, Gpr guest, bool has_memory_operand) {
  const std::array hosts{kSpare, kAddress};
  for (unsigned index = 0; index < (has_memory_operand ? 1 : 2); ++index) {
    Reencoded::Borrowed& borrowed = result.borrowed[index];
    if (borrowed.guest == kNoRegister) borrowed = {guest, hosts[index]};
    if (borrowed.guest == guest) return &borrowed;
  }
  return nullptr;
}

bool moves_a_register(const ZydisDecodedOperand& operand) {
  if (operand.type != ZYDIS_OPERAND_TYPE_REGISTER || !is_gpr(operand.reg.value)) return false;
  const Gpr guest = gpr_of(operand.reg.value);
  return host_register(guest) != guest;
}

}  // namespace

Gpr gpr_of(ZydisRegister reg) {
  if (!is_gpr(reg)) return kNoRegister;
  const ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg);
  return static_cast<Gpr>(whole - ZYDIS_REGISTER_RAX);
}

const ZydisDecodedOperand* memory_operand(const Instruction& instruction) {
  for (unsigned index = 0; index < instruction.operand_count(); ++index) {
    if (instruction.is_memory(index)) return &instruction.operands[index];
  }
  return nullptr;
}

bool can_run_on_host(const Instruction& instruction) {
  if (is_plain_x87(instruction)) return true;
  return (is_plain_integer(instruction) || is_plain_vector(instruction)) &&
         std::ranges::all_of(std::span(instruction.operands).first(instruction.operand_count()),
                             is_ordinary);
}

unsigned required_alignment(const Instruction& instruction) {
  const unsigned bytes = memory_operand(instruction)->size / 8;
  switch (instruction.mnemonic()) {
    // clang-format off
    case ZYDIS_MNEMONIC_XCHG:  // It is always locked, and hosts may forbid a lock across lines.
    case ZYDIS_MNEMONIC_VMOVAPS: case ZYDIS_MNEMONIC_VMOVAPD: case ZYDIS_MNEMONIC_VMOVDQA:
    case ZYDIS_MNEMONIC_VMOVNTPS: case ZYDIS_MNEMONIC_VMOVNTPD: case ZYDIS_MNEMONIC_VMOVNTDQ:
    case ZYDIS_MNEMONIC_VMOVNTDQA: return bytes;
    case ZYDIS_MNEMONIC_MOVUPS: case ZYDIS_MNEMONIC_MOVUPD: case ZYDIS_MNEMONIC_MOVDQU:
    case ZYDIS_MNEMONIC_LDDQU: case ZYDIS_MNEMONIC_PCMPISTRI: case ZYDIS_MNEMONIC_PCMPISTRM:
    case ZYDIS_MNEMONIC_PCMPESTRI: case ZYDIS_MNEMONIC_PCMPESTRM: return 1;
    // clang-format on
    default:
      return instruction.info.encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY && bytes == 16 ? 16 : 1;
  }
}

std::optional<Reencoded> reencode(const Instruction& instruction, std::span<const u8> code) {
  Reencoded result;
  const auto operands = std::span(instruction.operands).first(instruction.operand_count());
  const bool has_memory_operand = memory_operand(instruction) != nullptr;
  // A CPU of a lower level ignores the prefix that makes tzcnt of bsf, but the host would not.
  const bool has_idle_prefix = std::ranges::any_of(
      std::span(instruction.info.raw.prefixes, instruction.info.raw.prefix_count),
      [](const auto& prefix) { return prefix.type == ZYDIS_PREFIX_TYPE_IGNORED; });
  if (!has_memory_operand && !has_idle_prefix && std::ranges::none_of(operands, moves_a_register)) {
    result.length = instruction.info.length;
    std::copy_n(code.begin(), result.length, result.bytes.begin());
    return result;
  }

  ZydisEncoderRequest request;
  if (ZYAN_FAILED(ZydisEncoderDecodedInstructionToEncoderRequest(&instruction.info, operands.data(),
                                                                 operands.size(), &request))) {
    return std::nullopt;
  }
  request.prefixes = 0;  // The segment is in the address, and one core needs no lock.
  request.address_size_hint = ZYDIS_ADDRESS_SIZE_HINT_NONE;
  for (unsigned index = 0; index < operands.size(); ++index) {
    const ZydisDecodedOperand& operand = operands[index];
    ZydisEncoderOperand& changed = request.operands[index];
    if (operand.type == ZYDIS_OPERAND_TYPE_MEMORY) {
      changed.mem = {.base = as_wide_as(ZYDIS_REGISTER_RAX, kAddress), .size = changed.mem.size};
    } else if (moves_a_register(operand)) {
      const Gpr guest = gpr_of(operand.reg.value);
      Gpr host = host_register(guest);
      if (host == kNoRegister) {
        Reencoded::Borrowed* borrowed = borrow(result, guest, has_memory_operand);
        if (borrowed == nullptr) return std::nullopt;
        borrowed->is_read |= !overwrites_whole_register(instruction, operand);
        borrowed->is_written |= (operand.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0;
        host = borrowed->host;
      }
      changed.reg.value = as_wide_as(operand.reg.value, host);
    }
  }
  ZyanUSize length = result.bytes.size();
  if (ZYAN_FAILED(ZydisEncoderEncodeInstruction(&request, result.bytes.data(), &length))) {
    return std::nullopt;
  }
  result.length = static_cast<u8>(length);
  return result;
}

std::optional<Reencoded> displaced(Reencoded host, u32 displacement) {
  constexpr u8 kByteFollows = 0x40, kWordFollows = 0x80;  // In ModRM.
  if (displacement == 0) return host;
  const u8 size = displacement < 0x80 ? 1 : 4;
  if (host.length + size > host.bytes.size()) return std::nullopt;
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  ZydisDecodedInstruction info;
  ZydisDecoderDecodeInstruction(&decoder, nullptr, host.bytes.data(), host.length, &info);
  u8* const modrm = &host.bytes[info.raw.modrm.offset];
  *modrm |= size == 1 ? kByteFollows : kWordFollows;
  std::memmove(modrm + 1 + size, modrm + 1, host.length - info.raw.modrm.offset - 1);
  std::memcpy(modrm + 1, &displacement, size);
  host.length += size;
  return host;
}

}  // namespace lbrsim::isa::translator
