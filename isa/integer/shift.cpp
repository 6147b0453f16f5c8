// Shifts and rotates. Each operation gets a count that is already masked and is not 0.
#include <bit>

#include "isa/families.hpp"
#include "isa/semantics.hpp"

namespace lbrsim::isa {
namespace {

using u128 = unsigned __int128;

// OF is defined only for a count of 1, where it says that the sign changed.
template <typename T>
T moved(Flags& flags, T before, T after, bool carry) {
  flags.carry = carry;
  flags.overflow = top_bit(static_cast<T>(before ^ after));
  return after;
}

template <typename T>
T shifted(Flags& flags, T before, T after, bool carry) {
  flags.set_from_result(after);
  return moved(flags, before, after, carry);
}

constexpr auto kShl = []<typename T>(Flags& f, T a, unsigned count) {
  const u64 all_but_last = u64{a} << (count - 1);
  return shifted<T>(f, a, all_but_last << 1, top_bit<T>(all_but_last));
};

constexpr auto kShr = []<typename T>(Flags& f, T a, unsigned count) {
  const u64 all_but_last = u64{a} >> (count - 1);
  return shifted<T>(f, a, all_but_last >> 1, all_but_last & 1);
};

constexpr auto kSar = []<typename T>(Flags& f, T a, unsigned count) {
  const i64 all_but_last = static_cast<i64>(sign_extend(a, kBits<T>)) >> (count - 1);
  return shifted<T>(f, a, all_but_last >> 1, all_but_last & 1);
};

constexpr auto kRol = []<typename T>(Flags& f, T a, unsigned count) {
  const T result = std::rotl(a, count);
  return moved(f, a, result, result & 1);
};

constexpr auto kRor = []<typename T>(Flags& f, T a, unsigned count) {
  const T result = std::rotr(a, count);
  return moved(f, a, result, top_bit(result));
};

// CF and the operand make a ring that is one bit wider than the operand.
template <bool left>
constexpr auto kRotateThroughCarry = []<typename T>(Flags& f, T a, unsigned count) {
  constexpr unsigned kRing = kBits<T> + 1;
  const unsigned to_the_left = left ? count % kRing : kRing - count % kRing;
  const u128 ring = u128{f.carry} << kBits<T> | a;
  const u128 turned = ring << to_the_left | ring >> (kRing - to_the_left);
  return moved<T>(f, a, turned, (turned >> kBits<T>)&1);
};

constexpr auto kShld = []<typename T>(Flags& f, T a, unsigned count, T fill) {
  const u128 all_but_last = (u128{a} << kBits<T> | fill) << (count - 1);
  return shifted<T>(f, a, all_but_last >> (kBits<T> - 1), top_bit<T>(all_but_last >> kBits<T>));
};

constexpr auto kShrd = []<typename T>(Flags& f, T a, unsigned count, T fill) {
  const u128 all_but_last = (u128{fill} << kBits<T> | a) >> (count - 1);
  return shifted<T>(f, a, all_but_last >> 1, all_but_last & 1);
};

template <typename T>
unsigned masked(u8 count) {
  return count % (sizeof(T) == 8 ? 64 : 32);
}

// `Fill` is the register that shld and shrd take their new bits from.
template <auto operation, typename Destination, typename Count, typename... Fill>
void shift(Cpu& cpu, const Op& op) {
  using T = typename Destination::Type;
  const unsigned count = masked<T>(Count::read(cpu, op));
  Destination::update(cpu, op, [&](T a) {
    return count == 0 ? a : operation(cpu.regs.flags, a, count, Fill::read(cpu, op)...);
  });
}

// BMI2's forms, which leave the flags alone.
template <auto operation, typename Source, typename Count>
void shift_quietly(Cpu& cpu, const Op& op) {
  using T = typename Source::Type;
  const unsigned count = masked<T>(Count::read(cpu, op));
  const T a = Source::read(cpu, op);
  Flags unused;
  InRegister<T, 0>::write(cpu, op, count == 0 ? a : operation(unused, a, count));
}

template <unsigned operand>
Handler by_count(const Instruction& instruction, auto pick) {
  if (instruction.is_immediate(operand)) return pick.template operator()<Immediate<u8>>();
  return pick.template operator()<InRegister<u8, operand>>();
}

template <auto operation>
Handler bind_single(const Instruction& instruction) {
  return by_operand<0>(instruction, [&]<typename Destination>() {
    return by_count<1>(instruction, []<typename Count>() -> Handler {
      return then_next<shift<operation, Destination, Count>>;
    });
  });
}

template <auto operation>
Handler bind_double(const Instruction& instruction) {
  return by_operand<0, 16>(instruction, [&]<typename Destination>() {
    return by_count<2>(instruction, []<typename Count>() -> Handler {
      using Fill = InRegister<typename Destination::Type, 1>;
      return then_next<shift<operation, Destination, Count, Fill>>;
    });
  });
}

template <auto operation, typename Count = InRegister<u8, 2>>
Handler bind_quiet(const Instruction& instruction) {
  return by_operand<1, 32>(instruction, []<typename Source>() -> Handler {
    return then_next<shift_quietly<operation, Source, Count>>;
  });
}

}  // namespace

Handler bind_shift(const Instruction& instruction, Op&) {
  switch (instruction.mnemonic()) {
    case ZYDIS_MNEMONIC_SHL: return bind_single<kShl>(instruction);
    case ZYDIS_MNEMONIC_SHR: return bind_single<kShr>(instruction);
    case ZYDIS_MNEMONIC_SAR: return bind_single<kSar>(instruction);
    case ZYDIS_MNEMONIC_ROL: return bind_single<kRol>(instruction);
    case ZYDIS_MNEMONIC_ROR: return bind_single<kRor>(instruction);
    case ZYDIS_MNEMONIC_RCL: return bind_single<kRotateThroughCarry<true>>(instruction);
    case ZYDIS_MNEMONIC_RCR: return bind_single<kRotateThroughCarry<false>>(instruction);
    case ZYDIS_MNEMONIC_SHLD: return bind_double<kShld>(instruction);
    case ZYDIS_MNEMONIC_SHRD: return bind_double<kShrd>(instruction);
    case ZYDIS_MNEMONIC_SHLX: return bind_quiet<kShl>(instruction);
    case ZYDIS_MNEMONIC_SHRX: return bind_quiet<kShr>(instruction);
    case ZYDIS_MNEMONIC_SARX: return bind_quiet<kSar>(instruction);
    case ZYDIS_MNEMONIC_RORX: return bind_quiet<kRor, Immediate<u8>>(instruction);
    default: return nullptr;
  }
}

}  // namespace lbrsim::isa
