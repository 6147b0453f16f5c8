#pragma once

#include <array>
#include <bit>

#include "common/types.hpp"

namespace lbrsim::core {

// Which ports are taken in each coming cycle: a byte a cycle, searched eight cycles at a time. A
// younger micro-op may find a gap before an older one, and that is all that out of order means.
class PortCalendar {
 public:
  // A set of ports as reserve() wants it. That takes the lowest free bit, and the low ports are the
  // ones with the rare units, so the order is turned round.
  static constexpr u8 preference(u8 ports) {
    u8 reversed = 0;
    for (unsigned port = 0; port < 8; ++port) reversed |= ((ports >> port) & 1) << (7 - port);
    return reversed;
  }

  // Takes one of `ports` in the first cycle from `earliest` that has one free, and returns it.
  u64 reserve(u8 ports, u64 earliest) {
    const u64 in_every_cycle = u64{ports} * 0x0101'0101'0101'0101;
    u64 word = earliest / 8;
    u64 free = ~taken_[word % kWords] & (in_every_cycle << (earliest * 8 % 64));
    while (free == 0) [[unlikely]] free = ~taken_[++word % kWords] & in_every_cycle;
    taken_[word % kWords] |= free & -free;
    return word * 8 + static_cast<u64>(__builtin_ctzll(free)) / 8;
  }

  // Nothing will be reserved before `cycle` again, so that part of the ring can be reused.
  void forget_before(u64 cycle) {
    if (cycle / 8 < first_word_ + kSweepWords) [[likely]] {
      return;
    }
    for (; first_word_ < cycle / 8; ++first_word_) taken_[first_word_ % kWords] = 0;
  }

 private:
  static constexpr u64 kWords = 1 << 14;
  static constexpr u64 kSweepWords = 64;

  u64 first_word_ = 0;
  std::array<u64, kWords> taken_{};
};

}  // namespace lbrsim::core
