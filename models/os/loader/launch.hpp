// What a boot loader and a shell would do: bring in the kernel, and the configured tasks.
#pragma once

#include "models/os/linux.hpp"
#include "models/os/loader/program.hpp"

namespace lbrsim::os {

// Leaves the CPU at the kernel's entry, as models/kernel/abi.hpp describes.
kernel::Shared& load_kernel(Linux& os, std::string_view image);

struct Launch {
  Thread* thread;
  Program program;
};

// Makes a process for each task, ready for start_program. Throws Error.
std::vector<Launch> prepare_tasks(Linux& os);

// Left until every task has started, so that a refused run spares the files of an earlier one.
void empty_outputs(const Linux& os);

}  // namespace lbrsim::os
