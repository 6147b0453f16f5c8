#pragma once

#include "tests/isa/harness/forms.hpp"
#include "tests/isa/harness/state.hpp"

namespace lbrsim::isa::test {

// One instruction, and a state to run it in.
struct Trial {
  Instruction instruction;
  Bytes code;  // Ends in int3.
  State before;
  u64 address;  // Of its memory operand, if it has one.
};

// Encodings that no compiler emits, and that Intel and AMD run differently. No trial has one.
bool differs_by_vendor(const Instruction& instruction);

Trial random_trial(const Form& form, Random& random);

inline bool is_one_of(const Instruction& instruction,
                      std::initializer_list<ZydisMnemonic> mnemonics) {
  for (const ZydisMnemonic mnemonic : mnemonics) {
    if (instruction.mnemonic() == mnemonic) return true;
  }
  return false;
}

}  // namespace lbrsim::isa::test
