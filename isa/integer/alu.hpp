// Addition, subtraction and logic with their flags, for every instruction that is defined by them.
#pragma once

#include "isa/flags.hpp"

namespace lbrsim::isa {

template <typename T>
T add(Flags& flags, T a, T b, bool carry_in = false) {
  const auto sum = static_cast<T>(a + b + carry_in);
  flags.carry = carry_in ? sum <= a : sum < a;
  flags.overflow = top_bit(static_cast<T>((a ^ sum) & (b ^ sum)));
  flags.adjust_source = static_cast<u8>(a ^ b ^ sum);
  flags.set_from_result(sum);
  return sum;
}

template <typename T>
T subtract(Flags& flags, T a, T b, bool borrow_in = false) {
  const auto difference = static_cast<T>(a - b - borrow_in);
  flags.carry = borrow_in ? a <= b : a < b;
  flags.overflow = top_bit(static_cast<T>((a ^ b) & (a ^ difference)));
  flags.adjust_source = static_cast<u8>(a ^ b ^ difference);
  flags.set_from_result(difference);
  return difference;
}

template <typename T>
T logical(Flags& flags, T result) {
  flags.carry = false;
  flags.overflow = false;
  flags.set_from_result(result);
  return result;
}

}  // namespace lbrsim::isa
