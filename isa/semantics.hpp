// What the instruction families are written with.
//
// An instruction's meaning is a function `void(Cpu&, const Op&)`, templated on where its operands
// are. A family's bind function picks the instance that fits and returns it as a Handler.
#pragma once

#include "common/system_registers.hpp"
#include "isa/cpu.hpp"
#include "isa/instruction.hpp"

namespace lbrsim::isa {

// The call to the next handler is a tail call, so each handler has its own indirect jump, which the
// host predicts far better than one shared dispatch.
template <auto meaning>
[[gnu::flatten]] void then_next(Cpu& cpu, const Op* op) {
  meaning(cpu, *op);
  op[1].run(cpu, op + 1);
}

// For the last instruction of a block, whose meaning sets rip.
template <auto meaning>
[[gnu::flatten]] void then_leave(Cpu& cpu, const Op* op) {
  meaning(cpu, *op);
}

template <typename T>
inline constexpr unsigned kBits = 8 * sizeof(T);

// A general register by its byte offset, as in Op::operand.
template <typename T>
T read_gpr_at(const Cpu& cpu, unsigned offset) {
  T value;
  std::memcpy(&value, reinterpret_cast<const u8*>(cpu.regs.gpr.data()) + offset, sizeof value);
  return value;
}

// A 32-bit write clears the upper half; narrower ones leave the rest alone.
template <typename T>
void write_gpr_at(Cpu& cpu, unsigned offset, T value) {
  const std::conditional_t<sizeof(T) == 4, u64, T> written = value;
  std::memcpy(reinterpret_cast<u8*>(cpu.regs.gpr.data()) + offset, &written, sizeof written);
}

template <typename T>
T read_gpr(const Cpu& cpu, Gpr gpr) {
  return read_gpr_at<T>(cpu, 8 * gpr);
}

template <typename T>
void write_gpr(Cpu& cpu, Gpr gpr, T value) {
  write_gpr_at(cpu, 8 * gpr, value);
}

// The places that an operand of the unsigned type T can be in.

template <typename T, unsigned operand>
struct InRegister {
  using Type = T;
  static T read(Cpu& cpu, const Op& op) { return read_gpr_at<T>(cpu, op.operand[operand]); }
  static void write(Cpu& cpu, const Op& op, T value) {
    write_gpr_at(cpu, op.operand[operand], value);
  }
  static void update(Cpu& cpu, const Op& op, auto change) { write(cpu, op, change(read(cpu, op))); }
};

template <typename T>
struct InMemory {
  using Type = T;
  static T read(Cpu& cpu, const Op& op) { return cpu.load<T>(op, cpu.address(op)); }
  static void write(Cpu& cpu, const Op& op, T value) { cpu.store(op, cpu.address(op), value); }
  static void update(Cpu& cpu, const Op& op, auto change) {
    const u64 address = cpu.address(op);
    cpu.store<T>(op, address, change(cpu.load_for_update<T>(op, address)));
  }
};

template <typename T>
struct Immediate {
  using Type = T;
  static T read(Cpu&, const Op& op) { return static_cast<T>(op.immediate); }
};

// These turn a fact about an instruction into a template argument of `pick`, a generic lambda that
// returns a Handler. They give null for a form that they do not cover.

// pick<T>() for the unsigned type of that many bits, from `narrowest` up.
template <unsigned narrowest = 8>
Handler by_width(unsigned bits, auto pick) {
  if (bits == 64) return pick.template operator()<u64>();
  if (bits == 32) return pick.template operator()<u32>();
  if constexpr (narrowest <= 16) {
    if (bits == 16) return pick.template operator()<u16>();
  }
  if constexpr (narrowest <= 8) {
    if (bits == 8) return pick.template operator()<u8>();
  }
  return nullptr;
}

// pick<Place>() for an operand in a general register or in memory.
template <typename T, unsigned operand>
Handler by_place(const Instruction& instruction, auto pick) {
  if (instruction.is_memory(operand)) return pick.template operator()<InMemory<T>>();
  return pick.template operator()<InRegister<T, operand>>();
}

// pick<Place>() at the operand's own width.
template <unsigned operand, unsigned narrowest = 8>
Handler by_operand(const Instruction& instruction, auto pick) {
  return by_width<narrowest>(instruction.bits(operand),
                             [&]<typename T>() { return by_place<T, operand>(instruction, pick); });
}

// pick<Destination, Source>() for the usual two operands, of which at most one is in memory.
template <unsigned narrowest = 8>
Handler by_operand_pair(const Instruction& instruction, auto pick) {
  return by_operand<0, narrowest>(instruction, [&]<typename Destination>() -> Handler {
    using T = typename Destination::Type;
    if (instruction.is_immediate(1)) return pick.template operator()<Destination, Immediate<T>>();
    if constexpr (!std::is_same_v<Destination, InMemory<T>>) {
      if (instruction.is_memory(1)) return pick.template operator()<Destination, InMemory<T>>();
    }
    return pick.template operator()<Destination, InRegister<T, 1>>();
  });
}

// pick<code>() for the condition in the opcode's low four bits.
template <unsigned code = 0>
Handler by_condition(const Instruction& instruction, auto pick) {
  if constexpr (code < 15) {
    if (instruction.info.opcode % 16 != code) return by_condition<code + 1>(instruction, pick);
  }
  return pick.template operator()<code>();
}

template <typename T>
void push(Cpu& cpu, const Op& op, T value) {
  const u64 top = cpu.regs.gpr[kRsp] - sizeof value;
  cpu.store(op, top, value);
  cpu.regs.gpr[kRsp] = top;
}

template <typename T>
T pop(Cpu& cpu, const Op& op) {
  const T value = cpu.load<T>(op, cpu.regs.gpr[kRsp]);
  cpu.regs.gpr[kRsp] += sizeof value;
  return value;
}

}  // namespace lbrsim::isa
