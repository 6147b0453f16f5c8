#pragma once

#include <span>

#include "tests/isa/harness/state.hpp"

namespace lbrsim::isa::test {

// Runs one instruction on the host's own CPU, in this process. The first call maps the pages of
// state.hpp, fixes the read-only one's bytes, and takes over the signals of faults. The code ends
// in int3, and a branch needs TF set, to stop at its target.
void run_on_host_cpu(std::span<const u8> code, State& state);

}  // namespace lbrsim::isa::test
