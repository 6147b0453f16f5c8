// Exchanges of operands, and of the bytes within one. With one core, all of them are atomic.
#include "isa/families.hpp"
#include "isa/integer/alu.hpp"
#include "isa/semantics.hpp"

namespace lbrsim::isa {
namespace {

template <bool adds, typename Destination>
void exchange(Cpu& cpu, const Op& op) {
  using T = typename Destination::Type;
  const T source = InRegister<T, 1>::read(cpu, op);
  Destination::update(cpu, op, [&](T old) {
    InRegister<T, 1>::write(cpu, op, old);
    return adds ? add(cpu.regs.flags, old, source) : source;
  });
}

// Memory is written even if the comparison fails. A register is not, so it keeps its upper half.
template <typename Destination>
void compare_and_exchange(Cpu& cpu, const Op& op) {
  using T = typename Destination::Type;
  const auto outcome = [&](T old) {
    if (subtract(cpu.regs.flags, read_gpr<T>(cpu, kRax), old) == 0) {
      return InRegister<T, 1>::read(cpu, op);
    }
    write_gpr(cpu, kRax, old);
    return old;
  };
  if constexpr (std::is_same_v<Destination, InMemory<T>>) {
    Destination::update(cpu, op, outcome);
  } else {
    const T result = outcome(Destination::read(cpu, op));
    if (cpu.regs.flags.zero) Destination::write(cpu, op, result);
  }
}

template <typename Half>
void compare_and_exchange_pair(Cpu& cpu, const Op& op) {
  using Pair = std::array<Half, 2>;
  if (sizeof(Pair) == 16 && cpu.address(op) % 16 != 0) raise(op, vectors::kGeneralProtection);
  InMemory<Pair>::update(cpu, op, [&](Pair old) {
    cpu.regs.flags.zero = old == Pair{read_gpr<Half>(cpu, kRax), read_gpr<Half>(cpu, kRdx)};
    if (cpu.regs.flags.zero) return Pair{read_gpr<Half>(cpu, kRbx), read_gpr<Half>(cpu, kRcx)};
    write_gpr(cpu, kRax, old[0]);
    write_gpr(cpu, kRdx, old[1]);
    return old;
  });
}

template <typename Destination, typename Source>
void reverse_bytes(Cpu& cpu, const Op& op) {
  const u64 reversed = __builtin_bswap64(Source::read(cpu, op));
  Destination::write(cpu, op, reversed >> (64 - kBits<typename Source::Type>));
}

template <bool adds>
Handler bind_swap(const Instruction& instruction) {
  return by_operand<0>(instruction, []<typename Destination>() -> Handler {
    return then_next<exchange<adds, Destination>>;
  });
}

}  // namespace

Handler bind_exchange(const Instruction& instruction, Op& op) {
  switch (instruction.mnemonic()) {
    case ZYDIS_MNEMONIC_XCHG: return bind_swap<false>(instruction);
    case ZYDIS_MNEMONIC_XADD: return bind_swap<true>(instruction);
    case ZYDIS_MNEMONIC_CMPXCHG:
      return by_operand<0>(instruction, []<typename Destination>() -> Handler {
        return then_next<compare_and_exchange<Destination>>;
      });
    case ZYDIS_MNEMONIC_CMPXCHG8B: return then_next<compare_and_exchange_pair<u32>>;
    case ZYDIS_MNEMONIC_CMPXCHG16B: return then_next<compare_and_exchange_pair<u64>>;
    case ZYDIS_MNEMONIC_BSWAP: op.operand[1] = op.operand[0]; [[fallthrough]];
    case ZYDIS_MNEMONIC_MOVBE:
      return by_operand<0, 16>(instruction, [&]<typename Destination>() -> Handler {
        using T = typename Destination::Type;
        if (instruction.is_memory(1)) {
          return then_next<reverse_bytes<InRegister<T, 0>, InMemory<T>>>;
        }
        return then_next<reverse_bytes<Destination, InRegister<T, 1>>>;
      });
    default: return nullptr;
  }
}

}  // namespace lbrsim::isa
