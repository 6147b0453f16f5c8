// Instructions that do nothing but set or copy flags.
#include "isa/families.hpp"
#include "isa/semantics.hpp"

namespace lbrsim::isa {
namespace {

constexpr unsigned kAh = 1;

template <u64 flag, bool value>
void set_flag(Cpu& cpu, const Op&) {
  cpu.regs.flags.unpack(value ? flag : 0, flag);
}

void complement_carry(Cpu& cpu, const Op&) { cpu.regs.flags.carry = !cpu.regs.flags.carry; }
void flags_to_ah(Cpu& cpu, const Op&) { write_gpr_at<u8>(cpu, kAh, cpu.regs.flags.pack()); }
void ah_to_flags(Cpu& cpu, const Op&) { cpu.regs.flags.unpack(read_gpr_at<u8>(cpu, kAh), 0xFF); }

}  // namespace

Handler bind_flag_control(const Instruction& instruction, Op&) {
  switch (instruction.mnemonic()) {
    case ZYDIS_MNEMONIC_CLC: return then_next<set_flag<rflags::kCarry, false>>;
    case ZYDIS_MNEMONIC_STC: return then_next<set_flag<rflags::kCarry, true>>;
    case ZYDIS_MNEMONIC_CLD: return then_next<set_flag<rflags::kDirection, false>>;
    case ZYDIS_MNEMONIC_STD: return then_next<set_flag<rflags::kDirection, true>>;
    case ZYDIS_MNEMONIC_CMC: return then_next<complement_carry>;
    case ZYDIS_MNEMONIC_LAHF: return then_next<flags_to_ah>;
    case ZYDIS_MNEMONIC_SAHF: return then_next<ah_to_flags>;
    default: return nullptr;
  }
}

}  // namespace lbrsim::isa
