#pragma once

#include <string_view>

#include "models/os/linux.hpp"

namespace lbrsim::os {

// Leaves the CPU at the kernel's entry, as models/kernel/abi.hpp describes.
kernel::Shared& load_kernel(Linux& os, std::string_view image);

}  // namespace lbrsim::os
