// What a synthetic workload defines. runtime.inc says the same for those in assembly.
#pragma once

#include "common/types.hpp"

namespace lbrsim::synthetic {

// Set on the command line as NAME=NUMBER, from 1 to `most`.
struct Parameter {
  const char* name;
  u64 value;
  u64 most = ~u64{0};
};

extern "C" {

// Those that the workload does not need have no name.
extern Parameter parameters[3];

// Takes the parameters' values. The runtime prints the result.
u64 workload(u64, u64, u64);
}

// Knuth's linear congruential generator. Only the high bits are good.
inline u64 next_random(u64& state) {
  state = state * 6364136223846793005 + 1442695040888963407;
  return state >> 33;
}

}  // namespace lbrsim::synthetic
