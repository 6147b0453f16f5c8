#pragma once

#include <cstdlib>

namespace lbrsim::test {

// A pattern for a program's stderr.
inline constexpr const char* kSanitizerReport = "Sanitizer|runtime error";

// Every fuzz test is seeded, so a longer run starts with the rounds of a shorter one.
inline long fuzz_rounds(long usual) {
  const char* factor = std::getenv("LBRSIM_FUZZ_FACTOR");
  return factor == nullptr ? usual : usual * std::atol(factor);
}

}  // namespace lbrsim::test
