#pragma once

#include "common/system_registers.hpp"
#include "models/kernel/abi.hpp"
#include "models/kernel/ring0/instructions.hpp"

namespace lbrsim::kernel {

inline void call_host(HostCall call) { write_msr(msr::kHostCall, static_cast<u64>(call)); }

}  // namespace lbrsim::kernel
