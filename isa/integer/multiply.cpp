// Multiplication and division.
#include <bit>

#include "isa/families.hpp"
#include "isa/semantics.hpp"

namespace lbrsim::isa {
namespace {

// Holds twice the bits of T, or more.
template <typename T, bool is_signed>
using Wide =
    std::conditional_t<sizeof(T) == 8, std::conditional_t<is_signed, __int128, unsigned __int128>,
                       std::conditional_t<is_signed, i64, u64>>;

template <bool is_signed, typename T>
Wide<T, is_signed> widen(T value) {
  if constexpr (is_signed) return static_cast<std::make_signed_t<T>>(value);
  return value;
}

template <typename T, bool is_signed>
bool fits(Wide<T, is_signed> value) {
  return value == widen<is_signed>(static_cast<T>(value));
}

// The upper half of a product or dividend is in rdx, or in ah for bytes.
template <typename T>
constexpr unsigned kUpperHalf = sizeof(T) == 1 ? 1 : 8 * kRdx;

template <bool is_signed, typename T>
Wide<T, is_signed> product(Flags& flags, T a, T b) {
  const auto result = widen<is_signed>(a) * widen<is_signed>(b);
  flags.carry = flags.overflow = !fits<T, is_signed>(result);
  return result;
}

template <bool is_signed, typename Source>
void multiply_accumulator(Cpu& cpu, const Op& op) {
  using T = typename Source::Type;
  const auto result =
      product<is_signed>(cpu.regs.flags, read_gpr<T>(cpu, kRax), Source::read(cpu, op));
  write_gpr<T>(cpu, kRax, result);
  write_gpr_at<T>(cpu, kUpperHalf<T>, result >> kBits<T>);
}

template <typename Left, typename Right>
void multiply_truncating(Cpu& cpu, const Op& op) {
  InRegister<typename Left::Type, 0>::write(
      cpu, op, product<true>(cpu.regs.flags, Left::read(cpu, op), Right::read(cpu, op)));
}

// mulx. If both destinations are one register, it gets the upper half.
template <typename Source>
void multiply_quietly(Cpu& cpu, const Op& op) {
  using T = typename Source::Type;
  const auto result = widen<false>(read_gpr<T>(cpu, kRdx)) * Source::read(cpu, op);
  InRegister<T, 1>::write(cpu, op, result);
  InRegister<T, 0>::write(cpu, op, result >> kBits<T>);
}

template <bool is_signed, typename Number>
u32 magnitude_bits(Number value) {
  auto magnitude = static_cast<unsigned __int128>(value);
  if constexpr (is_signed) magnitude = value < 0 ? -magnitude : magnitude;
  const auto high = static_cast<u64>(magnitude >> 64);
  return high != 0 ? 64 + std::bit_width(high) : std::bit_width(static_cast<u64>(magnitude));
}

template <bool is_signed, typename Source>
void divide(Cpu& cpu, const Op& op) {
  using T = typename Source::Type;
  const auto divisor = widen<is_signed>(Source::read(cpu, op));
  const auto dividend =
      widen<is_signed>(read_gpr_at<T>(cpu, kUpperHalf<T>)) << kBits<T> | read_gpr<T>(cpu, kRax);
  // The lowest dividend over -1 would trap on the host too.
  const bool lowest = is_signed && dividend == widen<is_signed, T>(bit(kBits<T> - 1)) << kBits<T>;
  if (divisor == 0 || lowest) raise(op, vectors::kDivideError);
  const auto quotient = dividend / divisor;
  if (!fits<T, is_signed>(quotient)) raise(op, vectors::kDivideError);
  cpu.memory_use[op.position].division = {magnitude_bits<is_signed>(quotient),
                                          magnitude_bits<is_signed>(dividend) > 64};
  write_gpr<T>(cpu, kRax, quotient);
  write_gpr_at<T>(cpu, kUpperHalf<T>, dividend - quotient * divisor);
}

template <bool is_signed>
Handler bind_accumulator(const Instruction& instruction) {
  return by_operand<0>(instruction, []<typename Source>() -> Handler {
    return then_next<multiply_accumulator<is_signed, Source>>;
  });
}

Handler bind_imul(const Instruction& instruction) {
  if (instruction.operand_count() == 1) return bind_accumulator<true>(instruction);
  return by_operand<1, 16>(instruction, [&]<typename Source>() -> Handler {
    using T = typename Source::Type;
    if (instruction.is_immediate(2)) return then_next<multiply_truncating<Source, Immediate<T>>>;
    return then_next<multiply_truncating<Source, InRegister<T, 0>>>;
  });
}

template <bool is_signed>
Handler bind_divide(const Instruction& instruction) {
  return by_operand<0>(instruction, []<typename Source>() -> Handler {
    return then_next<divide<is_signed, Source>>;
  });
}

}  // namespace

Handler bind_multiply(const Instruction& instruction, Op&) {
  switch (instruction.mnemonic()) {
    case ZYDIS_MNEMONIC_MUL: return bind_accumulator<false>(instruction);
    case ZYDIS_MNEMONIC_IMUL: return bind_imul(instruction);
    case ZYDIS_MNEMONIC_DIV: return bind_divide<false>(instruction);
    case ZYDIS_MNEMONIC_IDIV: return bind_divide<true>(instruction);
    case ZYDIS_MNEMONIC_MULX:
      return by_operand<2, 32>(instruction, []<typename Source>() -> Handler {
        return then_next<multiply_quietly<Source>>;
      });
    default: return nullptr;
  }
}

}  // namespace lbrsim::isa
