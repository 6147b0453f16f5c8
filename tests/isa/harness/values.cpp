#include "tests/isa/harness/values.hpp"

#include <algorithm>

namespace lbrsim::isa::test {
namespace {

using u128 = unsigned __int128;

constexpr u64 kExceptions = 0x3F;

u64 edgy_integer(Random& random, unsigned bits) {
  switch (random.below(8)) {
    case 0: return random.one_of({0, ~u64{0}});
    case 1: return random.around(0, 3);
    case 2: return random.below(70);
    case 3: return random.around(bit(std::min<u64>(bits, 8 << random.below(4)) - 1), 1);
    case 4: return random.around(bit(random.below(bits)), 1) * random.one_of({1, ~u64{0}});
    case 5: return random.next() >> random.below(64);
    default: return random.next();
  }
}

// Near 1, the limits of the type, and the limits of the types that it converts to.
u64 edgy_exponent(Random& random, unsigned bits) {
  const u64 highest = low_bits(bits), bias = highest / 2;
  switch (random.below(10)) {
    case 0: return 0;
    case 1: return highest;
    case 2: return random.around(random.one_of({2, highest - 2, bias / 2, bias + bias / 2}), 1);
    case 3: return random.around(bias + random.one_of({15, 23, 31, 52, 59, 63, 127, 1023}), 1);
    case 4: return random.around(bias - random.one_of({14, 24, 53, 126, 149, 1022, 1074}), 1);
    case 5: return random.next();
    default: return random.around(bias + 1, 4);
  }
}

u64 edgy_fraction(Random& random, unsigned bits) {
  switch (random.below(6)) {
    case 0: return 0;
    case 1: return random.one_of({1, ~u64{0}, bit(bits - 1)});
    case 2: return random.next() << random.below(bits);
    case 3: return random.next() << (bits - 3);
    default: return random.next();
  }
}

u128 edgy_float(Random& random, unsigned bits) {
  const unsigned exponent_bits = bits == 16 ? 5 : bits == 32 ? 8 : bits == 64 ? 11 : 15;
  const unsigned fraction_bits = bits == 80 ? 63 : bits - 1 - exponent_bits;
  const u64 exponent = edgy_exponent(random, exponent_bits) & low_bits(exponent_bits);
  u128 value = random.below(2) << exponent_bits | exponent;
  // The x87's integer bit is explicit, and so can be wrong.
  if (bits == 80) value = value << 1 | ((exponent != 0) != random.percent(3));
  return value << fraction_bits | (edgy_fraction(random, fraction_bits) & low_bits(fraction_bits));
}

template <typename T>
std::span<u8> bytes_of(T& object) {
  return {reinterpret_cast<u8*>(&object), sizeof object};
}

}  // namespace

Element element_of(const ZydisDecodedOperand& operand) {
  switch (operand.element_type) {
    case ZYDIS_ELEMENT_TYPE_FLOAT16: return {16, true};
    case ZYDIS_ELEMENT_TYPE_FLOAT32: return {32, true};
    case ZYDIS_ELEMENT_TYPE_FLOAT64: return {64, true};
    case ZYDIS_ELEMENT_TYPE_FLOAT80: return {80, true};
    default: return {std::clamp<unsigned>(operand.element_size, 8, 64), false};
  }
}

Values::Values(Random& random)
    : random_(random),
      percent_equal_(random.one_of({0, 0, 0, 30, 90})),
      common_seed_(random.next()),
      common_integer_(edgy_integer(random, 64)) {
  if (random.percent(50)) common_integer_ = (common_integer_ & 0xFF) * 0x0101'0101'0101'0101;
}

u64 Values::integer(unsigned bits) {
  return random_.percent(percent_equal_) ? common_integer_ : edgy_integer(random_, bits);
}

void Values::fill(std::span<u8> bytes, Element element) {
  const std::size_t size = element.bits / 8;
  for (std::size_t at = 0; at + size <= bytes.size(); at += size) {
    Random common(common_seed_);
    const u128 value =
        element.is_float
            ? edgy_float(random_.percent(percent_equal_) ? common : random_, element.bits)
            : integer(element.bits);
    std::memcpy(&bytes[at], &value, size);
  }
}

void Values::fill_x87(ExtendedState& state, bool quiet) {
  constexpr u64 kModes = 0xF00, kDefault = 0x300, kAlwaysOne = 0x40, kErrorPending = 0x8080;
  const u64 masks = quiet || random_.percent(75) ? kExceptions : random_.below(64);
  state.x87_control = kAlwaysOne | masks | (random_.one_of({kDefault, random_.next()}) & kModes);

  u64 flags = random_.one_of({0, kExceptions, random_.below(64)});
  if (random_.percent(85)) flags &= masks;
  state.x87_status =
      (random_.next() & 0x7F40) | flags | ((flags & ~masks) != 0 ? kErrorPending : 0);

  const u64 from_top = low_bits(random_.one_of({7, 7, 7, 8, random_.below(8)}));
  const u64 occupied = (from_top << 8 | from_top) << field(state.x87_status, 13, 11) >> 8;
  state.x87_occupied = (random_.percent(90) ? occupied : random_.next()) & 0xFF;
  for (ExtendedState::Slot& slot : state.st) fill(bytes_of(slot), {80, true});
}

ExtendedState Values::extended_state(const Instruction& instruction, bool quiet) {
  constexpr u64 kRoundingAndFlushing = 0xE040;
  ExtendedState state{.header = {7}};
  fill_x87(state, quiet);
  const u64 masks = quiet || random_.percent(80) ? kExceptions : random_.below(64);
  state.mxcsr = masks << 7 | random_.one_of({0, kExceptions, random_.below(64)}) |
                (random_.one_of({0, random_.next()}) & kRoundingAndFlushing);
  for (unsigned index = 0; index < 16; ++index) {
    state.xmm[index] = {random_.next(), random_.next()};
    state.ymm_high[index] = {random_.next(), random_.next()};
  }

  for (const ZydisDecodedOperand& operand :
       std::span(instruction.operands).first(instruction.info.operand_count)) {
    if (operand.type != ZYDIS_OPERAND_TYPE_REGISTER) continue;
    // Zydis's element types are not always the ones that the instruction works with.
    const unsigned any_width = 8 << random_.below(4);
    const Element element =
        random_.percent(80) ? element_of(operand) : Element{any_width, any_width > 16};
    const ZydisRegister reg = operand.reg.value;
    if (reg >= ZYDIS_REGISTER_MM0 && reg <= ZYDIS_REGISTER_MM7) {
      const u64 slot = (reg - ZYDIS_REGISTER_MM0 - field(state.x87_status, 13, 11)) % 8;
      fill(bytes_of(state.st[slot][0]), element);
    }
    for (const ZydisRegister first : {ZYDIS_REGISTER_XMM0, ZYDIS_REGISTER_YMM0}) {
      if (reg < first || reg >= first + 16) continue;
      fill(bytes_of(state.xmm[reg - first]), element);
      fill(bytes_of(state.ymm_high[reg - first]), element);
    }
  }
  return state;
}

}  // namespace lbrsim::isa::test
