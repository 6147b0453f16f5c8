#pragma once

namespace lbrsim::core {

// GCC drops a call to a function whose only effect is __builtin_prefetch.
inline void fetch_into_host_cache(const void* address) {
  asm volatile("prefetcht0 %a0" : : "p"(address));
}

}  // namespace lbrsim::core
