// What each level of the instruction set holds, and how CPUID says so.
#pragma once

#include <string>

#include "common/cpuid.hpp"
#include "isa/instruction.hpp"

namespace lbrsim::isa {

bool is_offered(const Instruction& instruction, Level level);

// Completes a sentence about an instruction that is not offered.
std::string why_not_offered(const Instruction& instruction);

CpuidResult cpuid(Level level, u32 leaf, u32 subleaf);

// The bits that XCR0 may have.
constexpr u64 supported_state_components(Level level) { return level >= Level::v3 ? 7 : 3; }

}  // namespace lbrsim::isa
