#pragma once

#include <bit>

#include "common/types.hpp"

namespace lbrsim {

inline constexpr std::size_t kMostSifted = 64;

// Calls `visit(index)` for those of so many indices that pass the test, which the host need not be
// able to predict. All tests come first, so that no load follows a store whose place is in doubt.
[[gnu::always_inline]] inline void sift(std::size_t count, auto passes, auto visit) {
  u64 passed = 0;
  for (std::size_t index = count; index-- > 0;) passed = 2 * passed + (passes(index) ? 1 : 0);
  for (; passed != 0; passed &= passed - 1) visit(static_cast<unsigned>(std::countr_zero(passed)));
}

}  // namespace lbrsim
