// Counts of paths or calling contexts, in bounded memory.
#pragma once

#include <span>

#include "app/truth/table.hpp"
#include "common/types.hpp"

namespace lbrsim::truth {

class HashCounts {
 public:
  // They take 256 MB. What comes for the first time after that is counted only in the total.
  static constexpr std::size_t kMostHashes = bit(23);

  explicit HashCounts(std::size_t most_hashes = kMostHashes) : most_hashes_(most_hashes) {}

  void add(u64 hash, u64 count) {
    total_ += count;
    Slot& slot = slots_[find(hash)];
    if (slot.count == 0) [[unlikely]] {
      return insert(slot, {hash, count});
    }
    slot.count += count;
  }

  // Once each. Quicker than one by one, as their cache misses overlap. It overwrites `hashes`.
  void add_each(std::span<u64> hashes);

  u64 count(u64 hash) const { return slots_[find(hash)].count; }
  u64 total() const { return total_; }
  u64 untracked() const { return untracked_; }

  template <typename Visit>
  void for_each(Visit visit) const {
    for (const Slot& slot : slots_) {
      if (slot.count != 0) visit(slot.hash, slot.count);
    }
  }

 private:
  struct Slot {
    u64 hash;
    u64 count;
  };

  static std::size_t home(u64 hash, unsigned shift) {
    return hash * 0x9E37'79B9'7F4A'7C15 >> shift;
  }

  std::size_t find(u64 hash) const {
    std::size_t place = home(hash, shift_);
    while (slots_[place].hash != hash && slots_[place].count != 0) {
      place = (place + 1) & (slots_.size() - 1);
    }
    return place;
  }

  void insert(Slot& empty, Slot filled);

  static constexpr unsigned kFirstBits = 6;

  std::size_t most_hashes_;
  Table<Slot> slots_ = Table<Slot>(bit(kFirstBits));
  unsigned shift_ = 64 - kFirstBits;
  std::size_t size_ = 0;
  u64 total_ = 0;
  u64 untracked_ = 0;
};

}  // namespace lbrsim::truth
