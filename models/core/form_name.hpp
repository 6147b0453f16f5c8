#pragma once

#include <string_view>

#include "isa/instruction.hpp"

namespace lbrsim::core {

// The row of kTimings for an instruction; the last row if none names its form.
//
// Suffixes: `.cl` shifts by cl, `.64` is 64 bits wide, `.wide` has two results, `.slow` is a lea
// with base, index and displacement, `.in` and `.out` move into and out of a vector register. A
// form that is not listed with its suffix is looked up without it.
std::size_t timing_row(const isa::Instruction& instruction);

// The mnemonic as the timing table spells it.
std::string_view form_name(const isa::Instruction& instruction);

}  // namespace lbrsim::core
