// The PMU driver, as the rest of the kernel calls it.
#pragma once

#include "models/kernel/abi.hpp"

namespace lbrsim::kernel::driver {

// Probes the CPU, and opens the requested event or reports why not.
void start(DriverShared& shared);

// A PMI can come at any instruction, also within the switch. `task` is null before the first one.
void handle_pmi(const TrapFrame& interrupted, Task* task);

void switch_out(Task& previous);
void switch_in(Task& next);

}  // namespace lbrsim::kernel::driver
