// Near branches. Op::immediate is the next instruction, and Op::displacement a direct target.
#include "isa/classify.hpp"
#include "isa/families.hpp"
#include "isa/semantics.hpp"

namespace lbrsim::isa {
namespace {

struct DirectTarget {
  static u64 read(Cpu&, const Op& op) { return op.displacement; }
};

template <typename Place>
struct IndirectTarget {
  static u64 read(Cpu& cpu, const Op& op) {
    const u64 target = Place::read(cpu, op);
    if (!is_canonical(target)) raise(op, vectors::kGeneralProtection);
    return target;
  }
};

struct TopOfStack {
  static u64 read(Cpu& cpu, const Op& op) { return cpu.load<u64>(op, cpu.regs.gpr[kRsp]); }
};

void go_to(Cpu& cpu, u64 target) {
  cpu.regs.rip = target;
  cpu.branch_taken = true;
}

void go_if(Cpu& cpu, const Op& op, bool taken) {
  cpu.regs.rip = taken ? op.displacement : op.immediate;
  cpu.branch_taken = taken;
}

template <typename Target>
void jump(Cpu& cpu, const Op& op) {
  go_to(cpu, Target::read(cpu, op));
}

template <typename Target>
void call(Cpu& cpu, const Op& op) {
  const u64 target = Target::read(cpu, op);
  push(cpu, op, op.immediate);
  go_to(cpu, target);
}

// Op::displacement is the number of bytes to pop.
void ret(Cpu& cpu, const Op& op) {
  go_to(cpu, IndirectTarget<TopOfStack>::read(cpu, op));
  cpu.regs.gpr[kRsp] += op.displacement;
}

template <unsigned condition>
void jump_if(Cpu& cpu, const Op& op) {
  go_if(cpu, op, cpu.regs.flags.holds<condition>());
}

template <typename Counter>
void jump_if_counter_is_zero(Cpu& cpu, const Op& op) {
  go_if(cpu, op, read_gpr<Counter>(cpu, kRcx) == 0);
}

template <typename Counter, ZydisMnemonic mnemonic>
void loop(Cpu& cpu, const Op& op) {
  const Counter left = read_gpr<Counter>(cpu, kRcx) - 1;
  write_gpr(cpu, kRcx, left);
  const bool flag_agrees =
      mnemonic == ZYDIS_MNEMONIC_LOOP || cpu.regs.flags.zero == (mnemonic == ZYDIS_MNEMONIC_LOOPE);
  go_if(cpu, op, left != 0 && flag_agrees);
}

template <ZydisMnemonic mnemonic>
Handler bind_loop(const Instruction& instruction) {
  return by_width<32>(instruction.info.address_width, []<typename Counter>() -> Handler {
    return then_leave<loop<Counter, mnemonic>>;
  });
}

Handler by_target(const Instruction& instruction, auto pick) {
  if (instruction.is_immediate(0)) return pick.template operator()<DirectTarget>();
  return by_place<u64, 0>(instruction, [&]<typename Place>() {
    return pick.template operator()<IndirectTarget<Place>>();
  });
}

}  // namespace

Handler bind_branch(const Instruction& instruction, Op& op) {
  const BranchKind kind = branch_kind(instruction);
  if (kind == BranchKind::none || is_far(kind) ||
      instruction.info.meta.branch_type == ZYDIS_BRANCH_TYPE_FAR) {
    return nullptr;
  }
  if (kind == BranchKind::ret) {
    op.displacement = op.immediate + sizeof(u64);
    return then_leave<ret>;
  }
  if (instruction.is_immediate(0)) op.displacement = instruction.end() + op.immediate;
  op.immediate = instruction.end();

  switch (instruction.mnemonic()) {
    case ZYDIS_MNEMONIC_JMP:
      return by_target(instruction, []<typename T>() -> Handler { return then_leave<jump<T>>; });
    case ZYDIS_MNEMONIC_CALL:
      return by_target(instruction, []<typename T>() -> Handler { return then_leave<call<T>>; });
    case ZYDIS_MNEMONIC_JECXZ: return then_leave<jump_if_counter_is_zero<u32>>;
    case ZYDIS_MNEMONIC_JRCXZ: return then_leave<jump_if_counter_is_zero<u64>>;
    case ZYDIS_MNEMONIC_LOOP: return bind_loop<ZYDIS_MNEMONIC_LOOP>(instruction);
    case ZYDIS_MNEMONIC_LOOPE: return bind_loop<ZYDIS_MNEMONIC_LOOPE>(instruction);
    case ZYDIS_MNEMONIC_LOOPNE: return bind_loop<ZYDIS_MNEMONIC_LOOPNE>(instruction);
    default:
      return by_condition(instruction, []<unsigned condition>() -> Handler {
        return then_leave<jump_if<condition>>;
      });
  }
}

}  // namespace lbrsim::isa
