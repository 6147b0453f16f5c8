#pragma once

#include <array>
#include <vector>

#include "isa/memory/physical_memory.hpp"

namespace lbrsim::isa {

// Maps virtual pages to host memory for one kind of access. It is there for the simulator's speed
// and has no effect on time.
class Tlb {
 public:
  static constexpr u64 kSlots = 32768;

  // Translated code looks these up by itself.
  struct Entry {
    u64 page;
    u8* host;
  };

  Tlb() {
    for (u64 index = 0; index < kSlots; ++index) empty(index);
  }

  static u64 slot(u64 address) { return (address >> kPageShift) % kSlots; }
  const Entry* entries() const { return entries_.data(); }

  // False also if the access runs into the next page.
  bool covers(u64 address, u64 size) const {
    return address - entries_[slot(address)].page <= kPageSize - size;
  }

  u8* host(u64 address) const {
    const Entry& entry = entries_[slot(address)];
    return entry.host + (address - entry.page);
  }

  void fill(u64 address, u8* host) {
    Entry& entry = entries_[slot(address)];
    if (entry.host == nullptr) filled_.push_back(static_cast<u16>(slot(address)));
    entry = {page_start(address), host - page_offset(address)};
  }

  void flush() {
    for (const u16 index : filled_) empty(index);
    filled_.clear();
  }

 private:
  // A page of another slot, so that no address at all can match.
  void empty(u64 index) { entries_[index] = {(index ^ 1) << kPageShift, nullptr}; }

  std::array<Entry, kSlots> entries_;
  std::vector<u16> filled_;  // So that a flush costs what was used.
};

}  // namespace lbrsim::isa
