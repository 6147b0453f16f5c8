#pragma once

#include <array>
#include <vector>

#include "isa/memory/physical_memory.hpp"

namespace lbrsim::isa {

// Maps virtual pages to host memory for one kind of access. It is there for the simulator's speed
// and has no effect on time.
class Tlb {
 public:
  // Misses if the access runs into the next page, because that page's entry is in another slot.
  bool covers(u64 address, u64 size) const {
    return entries_[slot(address)].page == page_start(address + size - 1);
  }

  u8* host(u64 address) const {
    return reinterpret_cast<u8*>(address + entries_[slot(address)].host_minus_virtual);
  }

  void fill(u64 address, const u8* host) {
    Entry& entry = entries_[slot(address)];
    if (entry.page == kEmpty) filled_.push_back(static_cast<u16>(slot(address)));
    entry = {page_start(address), reinterpret_cast<u64>(host) - address};
  }

  void flush() {
    for (const u16 index : filled_) entries_[index].page = kEmpty;
    filled_.clear();
  }

 private:
  static constexpr u64 kEmpty = 1;
  static constexpr u64 kSlots = 4096;

  struct Entry {
    u64 page = kEmpty;
    u64 host_minus_virtual = 0;
  };

  static u64 slot(u64 address) { return (address >> kPageShift) % kSlots; }

  std::array<Entry, kSlots> entries_;
  std::vector<u16> filled_;  // So that a flush costs what was used.
};

}  // namespace lbrsim::isa
