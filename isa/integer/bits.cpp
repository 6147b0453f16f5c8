// Testing, finding, counting and gathering bits.
#include <immintrin.h>

#include <bit>

#include "isa/families.hpp"
#include "isa/integer/alu.hpp"
#include "isa/semantics.hpp"

namespace lbrsim::isa {
namespace {

enum class BitChange { none, set, reset, complement };

// With a register for an index, bt and its kin reach beyond their memory operand, either way.
template <typename T>
struct InBitString {
  using Type = T;
  static u64 address(Cpu& cpu, const Op& op) {
    const auto index = static_cast<i64>(sign_extend(InRegister<T, 1>::read(cpu, op), kBits<T>));
    return cpu.linear_address(op, cpu.effective_address(op) + ((index >> 3) & -sizeof(T)));
  }
  static T read(Cpu& cpu, const Op& op) { return cpu.load<T>(op, address(cpu, op)); }
  static void update(Cpu& cpu, const Op& op, auto change) {
    cpu.store<T>(op, address(cpu, op), change(cpu.load_for_update<T>(op, address(cpu, op))));
  }
};

template <BitChange change, typename Bits, typename Index>
void test_bit(Cpu& cpu, const Op& op) {
  using T = typename Bits::Type;
  const T chosen = bit(Index::read(cpu, op) % kBits<T>);
  const auto test = [&](T bits) -> T {
    cpu.regs.flags.carry = (bits & chosen) != 0;
    if (change == BitChange::set) return bits | chosen;
    return change == BitChange::reset ? bits & ~chosen : bits ^ chosen;
  };
  if constexpr (change == BitChange::none) {
    test(Bits::read(cpu, op));
  } else {
    Bits::update(cpu, op, test);
  }
}

// With no bit to find, all 64 bits of the destination stay, which programs rely on.
template <bool forward, typename Source>
void scan(Cpu& cpu, const Op& op) {
  const auto bits = Source::read(cpu, op);
  cpu.regs.flags.zero = bits == 0;
  if (bits == 0) return;
  InRegister<typename Source::Type, 0>::write(
      cpu, op, forward ? std::countr_zero(bits) : std::bit_width(bits) - 1);
}

template <typename T>
T with_carry(Flags& flags, T result, bool carry) {
  logical(flags, result);
  flags.carry = carry;
  return result;
}

constexpr auto kPopcnt = []<typename T>(Flags& f, T a) -> T {
  f = {.zero = a == 0, .control = f.control};
  return std::popcount(a);
};
constexpr auto kLzcnt = []<typename T>(Flags& f, T a) {
  return with_carry<T>(f, std::countl_zero(a), a == 0);
};
constexpr auto kTzcnt = []<typename T>(Flags& f, T a) {
  return with_carry<T>(f, std::countr_zero(a), a == 0);
};
constexpr auto kBlsi = []<typename T>(Flags& f, T a) { return with_carry<T>(f, a & -a, a != 0); };
constexpr auto kBlsr = []<typename T>(Flags& f, T a) {
  return with_carry<T>(f, a & (a - 1), a == 0);
};
constexpr auto kBlsmsk = []<typename T>(Flags& f, T a) {
  return with_carry<T>(f, a ^ (a - 1), a == 0);
};

constexpr auto kAndn = []<typename T>(Flags& f, T a, T b) { return logical<T>(f, ~a & b); };
constexpr auto kPdep = []<typename T>(Flags&, T a, T mask) -> T { return _pdep_u64(a, mask); };
constexpr auto kPext = []<typename T>(Flags&, T a, T mask) -> T { return _pext_u64(a, mask); };
constexpr auto kBextr = []<typename T>(Flags& f, T a, T range) {
  return logical<T>(f, _bextr_u64(a, field(range, 7, 0), field(range, 15, 8)));
};
constexpr auto kBzhi = []<typename T>(Flags& f, T a, T index) {
  return with_carry<T>(f, _bzhi_u64(a, index), static_cast<u8>(index) >= kBits<T>);
};

template <auto operation, typename... Sources>
void compute(Cpu& cpu, const Op& op) {
  const auto result = operation(cpu.regs.flags, Sources::read(cpu, op)...);
  write_gpr_at(cpu, op.operand[0], result);
}

template <typename Source>
void accumulate_crc(Cpu& cpu, const Op& op) {
  const auto data = Source::read(cpu, op);
  InRegister<u32, 0>::update(cpu, op, [&](u32 crc) -> u32 {
    switch (sizeof data) {
      case 1: return _mm_crc32_u8(crc, data);
      case 2: return _mm_crc32_u16(crc, data);
      case 4: return _mm_crc32_u32(crc, data);
      default: return _mm_crc32_u64(crc, data);
    }
  });
}

template <BitChange change>
Handler bind_test(const Instruction& instruction) {
  return by_operand<0, 16>(instruction, [&]<typename Bits>() -> Handler {
    using T = typename Bits::Type;
    if (instruction.is_immediate(1)) return then_next<test_bit<change, Bits, Immediate<T>>>;
    using Reached = std::conditional_t<std::is_same_v<Bits, InMemory<T>>, InBitString<T>, Bits>;
    return then_next<test_bit<change, Reached, InRegister<T, 1>>>;
  });
}

template <bool forward>
Handler bind_scan(const Instruction& instruction) {
  return by_operand<1, 16>(
      instruction, []<typename Source>() -> Handler { return then_next<scan<forward, Source>>; });
}

template <auto operation, unsigned narrowest = 32>
Handler bind_unary(const Instruction& instruction) {
  return by_operand<1, narrowest>(instruction, []<typename Source>() -> Handler {
    return then_next<compute<operation, Source>>;
  });
}

template <auto operation>
Handler bind_memory_first(const Instruction& instruction) {
  return by_operand<1, 32>(instruction, []<typename Source>() -> Handler {
    return then_next<compute<operation, Source, InRegister<typename Source::Type, 2>>>;
  });
}

template <auto operation>
Handler bind_memory_last(const Instruction& instruction) {
  return by_operand<2, 32>(instruction, []<typename Source>() -> Handler {
    return then_next<compute<operation, InRegister<typename Source::Type, 1>, Source>>;
  });
}

}  // namespace

Handler bind_bits(const Instruction& instruction, Op&) {
  switch (instruction.mnemonic()) {
    case ZYDIS_MNEMONIC_BT: return bind_test<BitChange::none>(instruction);
    case ZYDIS_MNEMONIC_BTS: return bind_test<BitChange::set>(instruction);
    case ZYDIS_MNEMONIC_BTR: return bind_test<BitChange::reset>(instruction);
    case ZYDIS_MNEMONIC_BTC: return bind_test<BitChange::complement>(instruction);
    case ZYDIS_MNEMONIC_BSF: return bind_scan<true>(instruction);
    case ZYDIS_MNEMONIC_BSR: return bind_scan<false>(instruction);
    case ZYDIS_MNEMONIC_POPCNT: return bind_unary<kPopcnt, 16>(instruction);
    case ZYDIS_MNEMONIC_LZCNT: return bind_unary<kLzcnt, 16>(instruction);
    case ZYDIS_MNEMONIC_TZCNT: return bind_unary<kTzcnt, 16>(instruction);
    case ZYDIS_MNEMONIC_BLSI: return bind_unary<kBlsi>(instruction);
    case ZYDIS_MNEMONIC_BLSR: return bind_unary<kBlsr>(instruction);
    case ZYDIS_MNEMONIC_BLSMSK: return bind_unary<kBlsmsk>(instruction);
    case ZYDIS_MNEMONIC_BEXTR: return bind_memory_first<kBextr>(instruction);
    case ZYDIS_MNEMONIC_BZHI: return bind_memory_first<kBzhi>(instruction);
    case ZYDIS_MNEMONIC_ANDN: return bind_memory_last<kAndn>(instruction);
    case ZYDIS_MNEMONIC_PDEP: return bind_memory_last<kPdep>(instruction);
    case ZYDIS_MNEMONIC_PEXT: return bind_memory_last<kPext>(instruction);
    case ZYDIS_MNEMONIC_CRC32:
      return by_operand<1>(instruction, []<typename Source>() -> Handler {
        return then_next<accumulate_crc<Source>>;
      });
    default: return nullptr;
  }
}

}  // namespace lbrsim::isa
