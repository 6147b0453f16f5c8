#pragma once

#include <span>

#include "models/kernel/driver_abi.hpp"

namespace lbrsim::analysis {

// A view of one sample in the driver's buffer.
struct Sample {
  kernel::SampleHeader header;
  std::span<const kernel::BranchEntry> entries;  // Newest first.
};

}  // namespace lbrsim::analysis
