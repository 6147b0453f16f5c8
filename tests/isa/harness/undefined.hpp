// What the comparison with the host leaves out.
#pragma once

#include "tests/isa/harness/trial.hpp"

namespace lbrsim::isa::test {

// Changes the host's outcome to the simulator's wherever the manuals leave it open, or the
// simulator is documented to differ.
void excuse_undefined(const Trial& trial, State& host, const State& simulated);

}  // namespace lbrsim::isa::test
