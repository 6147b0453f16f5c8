#include "isa/classify.hpp"

namespace lbrsim::isa {

BranchKind branch_kind(const Instruction& instruction) {
  const bool direct = instruction.is_immediate(0);
  switch (instruction.mnemonic()) {
    case ZYDIS_MNEMONIC_JMP: return direct ? BranchKind::jump : BranchKind::indirect_jump;
    case ZYDIS_MNEMONIC_CALL:
      if (!direct) return BranchKind::indirect_call;
      return instruction.operands[0].imm.value.u == 0 ? BranchKind::zero_length_call
                                                      : BranchKind::call;
    case ZYDIS_MNEMONIC_RET:
      return instruction.info.meta.branch_type == ZYDIS_BRANCH_TYPE_FAR &&
                     instruction.info.operand_width == 64
                 ? BranchKind::iret
                 : BranchKind::ret;
    case ZYDIS_MNEMONIC_SYSCALL: return BranchKind::syscall;
    case ZYDIS_MNEMONIC_SYSRET: return BranchKind::sysret;
    case ZYDIS_MNEMONIC_INT:
    case ZYDIS_MNEMONIC_INT1:
    case ZYDIS_MNEMONIC_INT3: return BranchKind::software_interrupt;
    case ZYDIS_MNEMONIC_IRETQ: return BranchKind::iret;
    default:
      return instruction.info.meta.category == ZYDIS_CATEGORY_COND_BR ? BranchKind::conditional
                                                                      : BranchKind::none;
  }
}

BlockKind block_kind(const Instruction& instruction) {
  constexpr auto kRepeatPrefix =
      ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE;
  if (is_privileged(instruction) || is_far(branch_kind(instruction))) return BlockKind::system;
  if (instruction.mnemonic() == ZYDIS_MNEMONIC_MOV &&
      instruction.register_class(0) == ZYDIS_REGCLASS_SEGMENT) {
    return BlockKind::system;
  }
  if ((instruction.info.attributes & kRepeatPrefix) != 0) return BlockKind::repeated;
  switch (instruction.mnemonic()) {
    case ZYDIS_MNEMONIC_CPUID:
    case ZYDIS_MNEMONIC_RDTSC:
    case ZYDIS_MNEMONIC_RDTSCP:
    case ZYDIS_MNEMONIC_POPF:
    case ZYDIS_MNEMONIC_POPFQ: return BlockKind::system;
    default: return BlockKind::plain;
  }
}

bool is_x87(const Instruction& instruction) {
  const ZydisDecodedInstruction& info = instruction.info;
  return instruction.mnemonic() == ZYDIS_MNEMONIC_FWAIT ||
         (info.opcode_map == ZYDIS_OPCODE_MAP_DEFAULT && info.opcode / 8 == 0xD8 / 8);
}

bool is_privileged(const Instruction& instruction) {
  const ZydisInstructionCategory category = instruction.info.meta.category;
  switch (instruction.mnemonic()) {
    // Zydis leaves out those that a system may allow to users, and lgdt.
    case ZYDIS_MNEMONIC_CLI:
    case ZYDIS_MNEMONIC_STI:
    case ZYDIS_MNEMONIC_RDPMC:
    case ZYDIS_MNEMONIC_LGDT: return true;
    default:
      return (instruction.info.attributes & ZYDIS_ATTRIB_IS_PRIVILEGED) != 0 ||
             category == ZYDIS_CATEGORY_IO || category == ZYDIS_CATEGORY_IOSTRINGOP;
  }
}

bool is_always_invalid(const Instruction& instruction) {
  const ZydisMnemonic mnemonic = instruction.mnemonic();
  // rsm is valid only in system management mode, which this CPU is never in.
  return mnemonic == ZYDIS_MNEMONIC_RSM || mnemonic == ZYDIS_MNEMONIC_UD0 ||
         mnemonic == ZYDIS_MNEMONIC_UD1 || mnemonic == ZYDIS_MNEMONIC_UD2;
}

}  // namespace lbrsim::isa
