#pragma once

#include <array>

#include "common/types.hpp"

namespace lbrsim::isa {

// An 80-bit register. The MMX register of the same number is its significand.
struct X87Register {
  u64 significand = 0;
  u16 sign_and_exponent = 0;
};

struct X87State {
  std::array<X87Register, 8> physical{};  // ST(i) is physical[(top + i) % 8].
  u16 control = 0x37F;
  u16 status = 0;  // Without the TOP field.
  u8 top = 0;
  u8 occupied = 0;  // One bit for each physical register: the abridged tag word.
};

}  // namespace lbrsim::isa
