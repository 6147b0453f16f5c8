// The x87 state's words, and its forms in memory.
#pragma once

#include "isa/x87/state.hpp"

namespace lbrsim::isa::x87 {

// In the status word as flags, and in the control word as masks.
inline constexpr u16 kExceptions = 0x3F;
inline constexpr u16 kStackFault = bit(6);
inline constexpr u16 kErrorPending = bit(7) | bit(15);
inline constexpr u16 kC1 = bit(9);
inline constexpr u16 kConditionCodes = bit(8) | kC1 | bit(10) | bit(14);
inline constexpr unsigned kTopShift = 11;

constexpr u8 top_of(u16 status_word) { return (status_word >> kTopShift) % 8; }

inline u16 status_word(const X87State& state) { return state.status | state.top << kTopShift; }

// Drops the reserved bits, and works out afresh whether an error is pending.
void set_words(X87State& state, u16 control, u16 status);

struct [[gnu::packed]] PackedRegister {
  u64 significand;
  u16 sign_and_exponent;
};

// What fnstenv stores; `Word` is its operand size.
template <typename Word>
struct Environment {
  Word control;
  Word status;
  Word tags;
  std::array<Word, 4> last_instruction;  // Its address, opcode and operand. Not kept: always 0.
};

// What fnsave stores.
template <typename Word>
struct Image {
  Environment<Word> environment;
  std::array<PackedRegister, 8> stack;
};

u16 tag_word(const X87State& state);
void set_tag_word(X87State& state, u16 tags);

inline PackedRegister stack_register(const X87State& state, unsigned index) {
  const X87Register& source = state.physical[(state.top + index) % 8];
  return {source.significand, source.sign_and_exponent};
}

inline void set_stack_register(X87State& state, unsigned index, PackedRegister value) {
  state.physical[(state.top + index) % 8] = {value.significand, value.sign_and_exponent};
}

template <typename Word>
void save(const X87State& state, Environment<Word>& environment) {
  constexpr auto kPadding = static_cast<Word>(0xFFFF'0000);
  const auto padded = [](u16 word) -> Word { return kPadding | word; };
  environment = {padded(state.control),
                 padded(status_word(state)),
                 padded(tag_word(state)),
                 {0, 0, 0, kPadding}};
}

template <typename Word>
void save(const X87State& state, Image<Word>& image) {
  save(state, image.environment);
  for (unsigned index = 0; index < 8; ++index) image.stack[index] = stack_register(state, index);
}

template <typename Word>
void restore(X87State& state, const Environment<Word>& environment) {
  set_words(state, environment.control, environment.status);
  set_tag_word(state, environment.tags);
}

template <typename Word>
void restore(X87State& state, const Image<Word>& image) {
  restore(state, image.environment);
  for (unsigned index = 0; index < 8; ++index) set_stack_register(state, index, image.stack[index]);
}

}  // namespace lbrsim::isa::x87
