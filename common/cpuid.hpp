#pragma once

#include "common/types.hpp"

namespace lbrsim {

struct CpuidResult {
  u32 eax = 0;
  u32 ebx = 0;
  u32 ecx = 0;
  u32 edx = 0;
};

}  // namespace lbrsim
