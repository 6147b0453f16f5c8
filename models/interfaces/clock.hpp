#pragma once

#include <sysc/kernel/sc_simcontext.h>
#include <sysc/kernel/sc_time.h>

#include "common/types.hpp"

namespace lbrsim {

// Converts between core cycles and SystemC time. No process runs on its edges.
class Clock {
 public:
  explicit Clock(const sc_core::sc_time& period)
      : period_(period.value()), reciprocal_(~u64{0} / period_) {}

  sc_core::sc_time time(u64 cycles) const { return sc_core::sc_time::from_value(cycles * period_); }

  // Rounded up. Each MSR access needs this twice, and a division would be a third of its time.
  u64 cycles(const sc_core::sc_time& time) const {
    const u64 at_least = static_cast<u64>(__uint128_t{time.value()} * reciprocal_ >> 64);
    const u64 rest = time.value() - at_least * period_;  // Less than two periods.
    return at_least + (rest != 0 ? 1 : 0) + (rest > period_ ? 1 : 0);
  }

  // SystemC's present plus a transaction's offset.
  u64 now(const sc_core::sc_time& offset = sc_core::SC_ZERO_TIME) const {
    return cycles(sc_core::sc_time_stamp() + offset);
  }

  // The wait from SystemC's present to `cycle`; none if that has passed.
  sc_core::sc_time until(u64 cycle) const {
    const u64 present = now();
    return time(cycle > present ? cycle - present : 0);
  }

 private:
  u64 period_;
  u64 reciprocal_;
};

}  // namespace lbrsim
