// How far timed code should run ahead. Long runs keep the host's caches warm for each stage in
// turn, but one that passes the end of the window is mostly done twice. So they shorten as that
// nears.
#pragma once

#include <algorithm>

#include "common/types.hpp"

namespace lbrsim::core {

class RunLength {
 public:
  // The room, in instructions, for a run that should end a little before so many cycles.
  u64 within(u64 cycles) const {
    const double aim = kShareOfCycles * static_cast<double>(std::min(cycles, bit(32)));
    return kLeast + static_cast<u64>(aim * room_per_cycle_);
  }

  void learn(u64 room_used, u64 cycles) {
    if (cycles < kLeastTellingCycles) return;
    room_per_cycle_ = static_cast<double>(room_used) / static_cast<double>(cycles);
  }

 private:
  static constexpr u64 kLeast = 512;
  static constexpr u64 kLeastTellingCycles = 1024;
  static constexpr double kShareOfCycles = 0.75;

  double room_per_cycle_ = 2;
};

}  // namespace lbrsim::core
