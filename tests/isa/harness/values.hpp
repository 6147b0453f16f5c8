// Operands that are often at the edges of their types, and in some trials mostly equal.
#pragma once

#include <span>

#include "isa/instruction.hpp"
#include "tests/isa/harness/random.hpp"
#include "tests/isa/harness/state.hpp"

namespace lbrsim::isa::test {

struct Element {
  unsigned bits;
  bool is_float;
};

Element element_of(const ZydisDecodedOperand& operand);

class Values {
 public:
  explicit Values(Random& random);

  u64 integer(unsigned bits);
  void fill(std::span<u8> bytes, Element element);

  // Vector registers get the instruction's own types. `quiet` masks every exception.
  ExtendedState extended_state(const Instruction& instruction, bool quiet);

 private:
  void fill_x87(ExtendedState& state, bool quiet);

  Random& random_;
  unsigned percent_equal_;
  u64 common_seed_;
  u64 common_integer_;
};

}  // namespace lbrsim::isa::test
