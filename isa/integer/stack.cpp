// Pushes, pops and stack frames.
#include "isa/families.hpp"
#include "isa/semantics.hpp"

namespace lbrsim::isa {
namespace {

template <typename Source>
void push_operand(Cpu& cpu, const Op& op) {
  push(cpu, op, Source::read(cpu, op));
}

template <typename T>
void pop_register(Cpu& cpu, const Op& op) {
  InRegister<T, 0>::write(cpu, op, pop<T>(cpu, op));
}

template <typename T>
void pop_memory(Cpu& cpu, const Op& op) {
  InMemory<T>::write(cpu, op, cpu.load<T>(op, cpu.regs.gpr[kRsp]));
  cpu.regs.gpr[kRsp] += sizeof(T);
}

template <typename T>
void push_flags(Cpu& cpu, const Op& op) {
  push(cpu, op, static_cast<T>(cpu.regs.flags.pack()));
}

template <typename T>
void pop_flags(Cpu& cpu, const Op& op) {
  const u64 control = cpu.in_user_mode() ? rflags::kUserControl : rflags::kControl;
  cpu.regs.flags.unpack(pop<T>(cpu, op), (rflags::kStatus | control) & low_bits(kBits<T>));
}

// Op::displacement is the nesting level.
template <typename T>
void enter(Cpu& cpu, const Op& op) {
  const u64 outer_frame = cpu.regs.gpr[kRbp];
  const u64 frame = cpu.regs.gpr[kRsp] - sizeof(T);
  const u64 levels = op.displacement;
  cpu.store(op, frame, static_cast<T>(outer_frame));
  for (u64 level = 1; level <= levels; ++level) {
    const u64 offset = level * sizeof(T);
    cpu.store(op, frame - offset,
              level < levels ? cpu.load<T>(op, outer_frame - offset) : static_cast<T>(frame));
  }
  write_gpr(cpu, kRbp, static_cast<T>(frame));
  cpu.regs.gpr[kRsp] = frame - levels * sizeof(T) - static_cast<u16>(op.immediate);
}

template <typename T>
void leave(Cpu& cpu, const Op& op) {
  const u64 frame = cpu.regs.gpr[kRbp];
  write_gpr(cpu, kRbp, cpu.load<T>(op, frame));
  cpu.regs.gpr[kRsp] = frame + sizeof(T);
}

template <typename T>
Handler bind_at_width(const Instruction& instruction, Op& op) {
  if (instruction.register_class(0) == ZYDIS_REGCLASS_SEGMENT) return nullptr;
  switch (instruction.mnemonic()) {
    case ZYDIS_MNEMONIC_PUSH:
      if (instruction.is_immediate(0)) return then_next<push_operand<Immediate<T>>>;
      return by_place<T, 0>(instruction, []<typename Source>() -> Handler {
        return then_next<push_operand<Source>>;
      });
    case ZYDIS_MNEMONIC_POP:
      if (instruction.is_register(0)) return then_next<pop_register<T>>;
      if (op.base == kRsp) op.displacement += sizeof(T);  // The address is that after the pop.
      return then_next<pop_memory<T>>;
    case ZYDIS_MNEMONIC_PUSHF:
    case ZYDIS_MNEMONIC_PUSHFQ: return then_next<push_flags<T>>;
    case ZYDIS_MNEMONIC_POPF:
    case ZYDIS_MNEMONIC_POPFQ: return then_next<pop_flags<T>>;
    case ZYDIS_MNEMONIC_ENTER:
      op.displacement = instruction.operands[1].imm.value.u % 32;
      return then_next<enter<T>>;
    case ZYDIS_MNEMONIC_LEAVE: return then_next<leave<T>>;
    default: return nullptr;
  }
}

}  // namespace

Handler bind_stack(const Instruction& instruction, Op& op) {
  return instruction.info.operand_width == 16 ? bind_at_width<u16>(instruction, op)
                                              : bind_at_width<u64>(instruction, op);
}

}  // namespace lbrsim::isa
