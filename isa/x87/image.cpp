#include "isa/x87/image.hpp"

namespace lbrsim::isa::x87 {
namespace {

enum Tag : u16 { kValid, kZero, kSpecial, kEmpty };

Tag tag_of(const X87Register& value) {
  constexpr u16 kExponent = 0x7FFF;
  const u16 exponent = value.sign_and_exponent & kExponent;
  if (exponent == 0) return value.significand == 0 ? kZero : kSpecial;
  return exponent == kExponent || (value.significand & bit(63)) == 0 ? kSpecial : kValid;
}

}  // namespace

void set_words(X87State& state, u16 control, u16 status) {
  constexpr u16 kWritable = 0x1F3F, kAlwaysOne = 0x40;
  const bool pending = (status & ~control & kExceptions) != 0;
  state.control = (control & kWritable) | kAlwaysOne;
  state.status =
      (status & (kExceptions | kStackFault | kConditionCodes)) | (pending ? kErrorPending : 0);
  state.top = top_of(status);
}

u16 tag_word(const X87State& state) {
  u16 tags = 0;
  for (unsigned index = 0; index < 8; ++index) {
    const bool occupied = (state.occupied & bit(index)) != 0;
    tags |= (occupied ? tag_of(state.physical[index]) : kEmpty) << 2 * index;
  }
  return tags;
}

void set_tag_word(X87State& state, u16 tags) {
  state.occupied = 0;
  for (unsigned index = 0; index < 8; ++index) {
    if ((tags >> 2 * index) % 4 != kEmpty) state.occupied |= bit(index);
  }
}

}  // namespace lbrsim::isa::x87
