// add, sub, and, or, xor and their kin.
#include "isa/families.hpp"
#include "isa/integer/alu.hpp"
#include "isa/semantics.hpp"

namespace lbrsim::isa {
namespace {

constexpr auto kAdd = []<typename T>(Flags& f, T a, T b) { return add(f, a, b); };
constexpr auto kAdc = []<typename T>(Flags& f, T a, T b) { return add(f, a, b, f.carry); };
constexpr auto kSub = []<typename T>(Flags& f, T a, T b) { return subtract(f, a, b); };
constexpr auto kSbb = []<typename T>(Flags& f, T a, T b) { return subtract(f, a, b, f.carry); };
constexpr auto kAnd = []<typename T>(Flags& f, T a, T b) { return logical<T>(f, a & b); };
constexpr auto kOr = []<typename T>(Flags& f, T a, T b) { return logical<T>(f, a | b); };
constexpr auto kXor = []<typename T>(Flags& f, T a, T b) { return logical<T>(f, a ^ b); };

constexpr auto kNot = []<typename T>(Flags&, T a) { return static_cast<T>(~a); };
constexpr auto kNeg = []<typename T>(Flags& f, T a) { return subtract<T>(f, 0, a); };

template <auto operation>
constexpr auto kByOneKeepingCarry = []<typename T>(Flags& f, T a) {
  const bool carry = f.carry;
  const T result = operation(f, a, T{1});
  f.carry = carry;
  return result;
};

template <auto operation, typename Destination, typename Source>
void binary(Cpu& cpu, const Op& op) {
  const auto b = Source::read(cpu, op);
  Destination::update(cpu, op, [&](auto a) { return operation(cpu.regs.flags, a, b); });
}

template <auto operation, typename Left, typename Right>
void flags_only(Cpu& cpu, const Op& op) {
  operation(cpu.regs.flags, Left::read(cpu, op), Right::read(cpu, op));
}

template <auto operation, typename Destination>
void unary(Cpu& cpu, const Op& op) {
  Destination::update(cpu, op, [&](auto a) { return operation(cpu.regs.flags, a); });
}

template <auto operation>
Handler bind_binary(const Instruction& instruction) {
  return by_operand_pair(instruction, []<typename Destination, typename Source>() -> Handler {
    return then_next<binary<operation, Destination, Source>>;
  });
}

template <auto operation>
Handler bind_flags_only(const Instruction& instruction) {
  return by_operand_pair(instruction, []<typename Left, typename Right>() -> Handler {
    return then_next<flags_only<operation, Left, Right>>;
  });
}

template <auto operation>
Handler bind_unary(const Instruction& instruction) {
  return by_operand<0>(instruction, []<typename Destination>() -> Handler {
    return then_next<unary<operation, Destination>>;
  });
}

}  // namespace

Handler bind_arithmetic(const Instruction& instruction, Op&) {
  switch (instruction.mnemonic()) {
    case ZYDIS_MNEMONIC_ADD: return bind_binary<kAdd>(instruction);
    case ZYDIS_MNEMONIC_ADC: return bind_binary<kAdc>(instruction);
    case ZYDIS_MNEMONIC_SUB: return bind_binary<kSub>(instruction);
    case ZYDIS_MNEMONIC_SBB: return bind_binary<kSbb>(instruction);
    case ZYDIS_MNEMONIC_AND: return bind_binary<kAnd>(instruction);
    case ZYDIS_MNEMONIC_OR: return bind_binary<kOr>(instruction);
    case ZYDIS_MNEMONIC_XOR: return bind_binary<kXor>(instruction);
    case ZYDIS_MNEMONIC_CMP: return bind_flags_only<kSub>(instruction);
    case ZYDIS_MNEMONIC_TEST: return bind_flags_only<kAnd>(instruction);
    case ZYDIS_MNEMONIC_NOT: return bind_unary<kNot>(instruction);
    case ZYDIS_MNEMONIC_NEG: return bind_unary<kNeg>(instruction);
    case ZYDIS_MNEMONIC_INC: return bind_unary<kByOneKeepingCarry<kAdd>>(instruction);
    case ZYDIS_MNEMONIC_DEC: return bind_unary<kByOneKeepingCarry<kSub>>(instruction);
    default: return nullptr;
  }
}

}  // namespace lbrsim::isa
