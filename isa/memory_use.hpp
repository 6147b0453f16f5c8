#pragma once

#include "common/types.hpp"

namespace lbrsim::isa {

// What the time of an integer division depends on.
struct Division {
  u32 quotient_bits;      // Of its magnitude.
  u32 has_wide_dividend;  // 1 if its magnitude has more than 64 bits.
};

// Where in host memory an instruction last loaded and stored.
struct MemoryUse {
  const u8* load = nullptr;
  union {
    const u8* store = nullptr;
    Division division;  // Of div and idiv, which store nothing.
  };
};

}  // namespace lbrsim::isa
