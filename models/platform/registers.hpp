// The registers that the devices declare, as data.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "models/platform/config.hpp"

namespace lbrsim::platform {

struct RegisterInfo {
  std::string_view name;
  std::string_view description;
  u32 address;  // Of the first in a row.
  u32 count;
  u32 stride;
  bool readable;
  std::optional<u64> writable;  // The bits that may be 1; nothing if every write raises #GP.
};

// Those on the MSR bus of such a machine, by device and address.
std::vector<RegisterInfo> describe_registers(const Config& config);

}  // namespace lbrsim::platform
