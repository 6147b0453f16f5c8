// The x87 instructions. Those that control the unit are done here, and the host does the rest.
#include <utility>

#include "isa/classify.hpp"
#include "isa/families.hpp"
#include "isa/semantics.hpp"
#include "isa/x87/host.hpp"
#include "isa/x87/image.hpp"

namespace lbrsim::isa {
namespace {

using namespace x87;

void nothing(Cpu&, const Op&) {}

// An unmasked exception is raised by the next instruction that waits, which most do.
void wait(Cpu& cpu, const Op& op) {
  if ((cpu.regs.x87.status & kErrorPending) != 0) raise(op, vectors::kX87Error);
}

template <auto meaning>
void waiting(Cpu& cpu, const Op& op) {
  wait(cpu, op);
  meaning(cpu, op);
}

void initialise(Cpu& cpu, const Op&) { cpu.regs.x87 = {.physical = cpu.regs.x87.physical}; }
void clear_exceptions(Cpu& cpu, const Op&) { cpu.regs.x87.status &= kConditionCodes; }

void load_control(Cpu& cpu, const Op& op) {
  set_words(cpu.regs.x87, InMemory<u16>::read(cpu, op), status_word(cpu.regs.x87));
}

void store_control(Cpu& cpu, const Op& op) { InMemory<u16>::write(cpu, op, cpu.regs.x87.control); }

template <typename Destination>
void store_status(Cpu& cpu, const Op& op) {
  Destination::write(cpu, op, status_word(cpu.regs.x87));
}

template <typename Saved>
void load_state(Cpu& cpu, const Op& op) {
  restore(cpu.regs.x87, InMemory<Saved>::read(cpu, op));
}

template <typename Saved, auto afterwards>
void store_state(Cpu& cpu, const Op& op) {
  Saved saved;
  save(cpu.regs.x87, saved);
  InMemory<Saved>::write(cpu, op, saved);
  afterwards(cpu, op);
}

void mask_exceptions(Cpu& cpu, const Op&) {
  X87State& state = cpu.regs.x87;
  set_words(state, state.control | kExceptions, status_word(state));
}

// Op::immediate holds the HostInstruction.
void run(Cpu& cpu, const Op& op, Outside& outside) {
  HostInstruction instruction;
  std::memcpy(static_cast<void*>(&instruction), &op.immediate, sizeof instruction);
  run_on_host(instruction, cpu.regs.x87, outside);
}

template <bool sets_flags>
void on_registers(Cpu& cpu, const Op& op) {
  Outside outside{.flags = static_cast<u8>(cpu.regs.flags.pack())};
  run(cpu, op, outside);
  if (sets_flags) cpu.regs.flags.unpack(outside.flags, rflags::kStatus);
}

enum class Move { load, store, store_and_pop, exchange };

// Much of compiled x87 code only shuffles the stack, which needs the host only for a stack fault.
// Op::displacement is the i of ST(i).
template <Move move>
void move_register(Cpu& cpu, const Op& op) {
  X87State& state = cpu.regs.x87;
  const unsigned top = state.top, named = (top + op.displacement) % 8, below = (top + 7) % 8;
  const unsigned from = move == Move::load ? named : top;
  const unsigned to = move == Move::load ? below : named;
  const auto holds = [&](unsigned index) { return (state.occupied & bit(index)) != 0; };
  if (!holds(from) || (move == Move::load && holds(to)) || (move == Move::exchange && !holds(to))) {
    return on_registers<false>(cpu, op);
  }
  const X87Register replaced = std::exchange(state.physical[to], state.physical[from]);
  if (move == Move::exchange) state.physical[from] = replaced;
  state.occupied |= bit(to);
  if (move == Move::load) state.top = below;
  if (move == Move::store_and_pop) {
    state.occupied &= ~bit(top);
    state.top = (top + 1) % 8;
  }
  state.status &= ~kC1;
}

// A store starts from the old bytes, because an unmasked exception leaves them.
template <std::size_t size, bool stores>
void on_memory(Cpu& cpu, const Op& op) {
  using Bytes = std::array<u8, size>;
  const auto run_on = [&](Bytes bytes) {
    Outside outside{};
    std::memcpy(outside.memory.data(), bytes.data(), size);
    run(cpu, op, outside);
    std::memcpy(bytes.data(), outside.memory.data(), size);
    return bytes;
  };
  if constexpr (stores) {
    InMemory<Bytes>::update(cpu, op, run_on);
  } else {
    run_on(InMemory<Bytes>::read(cpu, op));
  }
}

// fcomi and its kin.
bool sets_rflags(const Instruction& instruction) {
  return instruction.info.cpu_flags->modified != 0;
}

HostInstruction describe_for_host(const Instruction& instruction) {
  const auto& modrm = instruction.info.raw.modrm;
  const u16 routine = routine_for(instruction.info.opcode, modrm.mod, modrm.reg, modrm.rm);
  const bool on_memory = modrm.mod != 3;
  const u8 named_depth = on_memory ? 1 : modrm.rm + 1;
  switch (instruction.mnemonic()) {
    case ZYDIS_MNEMONIC_FLD: return {routine, kC1, on_memory ? u8{0} : named_depth};
    case ZYDIS_MNEMONIC_FILD:
    case ZYDIS_MNEMONIC_FLDZ:
    case ZYDIS_MNEMONIC_FLD1: return {routine, kC1, 0};
    case ZYDIS_MNEMONIC_FABS:
    case ZYDIS_MNEMONIC_FCHS:
    case ZYDIS_MNEMONIC_FSQRT:
    case ZYDIS_MNEMONIC_FRNDINT: return {routine, kC1, 1};
    case ZYDIS_MNEMONIC_FXAM:
    case ZYDIS_MNEMONIC_FTST: return {routine, kConditionCodes, 1};
    case ZYDIS_MNEMONIC_FCOM:
    case ZYDIS_MNEMONIC_FCOMP:
    case ZYDIS_MNEMONIC_FCOMPP:
    case ZYDIS_MNEMONIC_FICOM:
    case ZYDIS_MNEMONIC_FICOMP:
    case ZYDIS_MNEMONIC_FUCOM:
    case ZYDIS_MNEMONIC_FUCOMP:
    case ZYDIS_MNEMONIC_FUCOMPP: return {routine, kConditionCodes, named_depth};
    case ZYDIS_MNEMONIC_FNOP:
    case ZYDIS_MNEMONIC_FFREE:
    case ZYDIS_MNEMONIC_FFREEP: return {routine};
    default:
      // From D9 E0 up, the ModRM byte names an operation and no register. And faddp st0, st0 and
      // its kin write the register that they pop.
      if (!on_memory && ((instruction.info.opcode == 0xD9 && modrm.reg >= 4) ||
                         (instruction.info.opcode == 0xDE && modrm.rm == 0))) {
        return {routine};
      }
      const bool works_on_rflags =
          sets_rflags(instruction) || instruction.info.meta.category == ZYDIS_CATEGORY_FCMOV;
      return {routine, works_on_rflags ? u16{0} : kC1, named_depth};
  }
}

template <bool stores>
Handler bind_on_memory(unsigned bits) {
  if (bits == 80) return then_next<waiting<on_memory<10, stores>>>;
  return by_width<16>(bits, []<typename T>() -> Handler {
    return then_next<waiting<on_memory<sizeof(T), stores>>>;
  });
}

Handler bind_on_host(const Instruction& instruction, Op& op) {
  const HostInstruction for_host = describe_for_host(instruction);
  std::memcpy(&op.immediate, &for_host, sizeof for_host);
  for (unsigned index = 0; index < instruction.operand_count(); ++index) {
    if (!instruction.is_memory(index)) continue;
    const bool stores = (instruction.operands[index].actions & ZYDIS_OPERAND_ACTION_WRITE) != 0;
    return (stores ? bind_on_memory<true> : bind_on_memory<false>)(instruction.bits(index));
  }
  if (sets_rflags(instruction)) return then_next<waiting<on_registers<true>>>;
  op.displacement = instruction.info.raw.modrm.rm;
  switch (instruction.mnemonic()) {
    case ZYDIS_MNEMONIC_FLD: return then_next<waiting<move_register<Move::load>>>;
    case ZYDIS_MNEMONIC_FST: return then_next<waiting<move_register<Move::store>>>;
    case ZYDIS_MNEMONIC_FSTP: return then_next<waiting<move_register<Move::store_and_pop>>>;
    case ZYDIS_MNEMONIC_FXCH: return then_next<waiting<move_register<Move::exchange>>>;
    default: return then_next<waiting<on_registers<false>>>;
  }
}

template <typename Word>
Handler bind_at_width(const Instruction& instruction, Op& op) {
  using Words = x87::Environment<Word>;
  switch (instruction.mnemonic()) {
    case ZYDIS_MNEMONIC_FNINIT: return then_next<initialise>;
    case ZYDIS_MNEMONIC_FNCLEX: return then_next<clear_exceptions>;
    case ZYDIS_MNEMONIC_FLDCW: return then_next<waiting<load_control>>;
    case ZYDIS_MNEMONIC_FNSTCW: return then_next<store_control>;
    case ZYDIS_MNEMONIC_FNSTSW:
      return by_place<u16, 0>(instruction, []<typename Destination>() -> Handler {
        return then_next<store_status<Destination>>;
      });
    case ZYDIS_MNEMONIC_FLDENV: return then_next<waiting<load_state<Words>>>;
    case ZYDIS_MNEMONIC_FRSTOR: return then_next<waiting<load_state<Image<Word>>>>;
    case ZYDIS_MNEMONIC_FNSTENV: return then_next<store_state<Words, mask_exceptions>>;
    case ZYDIS_MNEMONIC_FNSAVE: return then_next<store_state<Image<Word>, initialise>>;
    case ZYDIS_MNEMONIC_FENI8087_NOP:
    case ZYDIS_MNEMONIC_FDISI8087_NOP:
    case ZYDIS_MNEMONIC_FSETPM287_NOP: return then_next<nothing>;
    default: return bind_on_host(instruction, op);
  }
}

}  // namespace

Handler bind_x87(const Instruction& instruction, Op& op) {
  if (!is_x87(instruction)) return nullptr;
  if (instruction.mnemonic() == ZYDIS_MNEMONIC_FWAIT) return then_next<wait>;
  return instruction.info.operand_width == 16 ? bind_at_width<u16>(instruction, op)
                                              : bind_at_width<u32>(instruction, op);
}

}  // namespace lbrsim::isa
