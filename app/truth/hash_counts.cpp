#include "app/truth/hash_counts.hpp"

#include <utility>

namespace lbrsim::truth {

// Most are at home. The others are put aside without a branch, for the host cannot predict which.
void HashCounts::add_each(std::span<u64> hashes) {
  Slot* const slots = slots_.data();
  const unsigned shift = shift_;
  for (const u64 hash : hashes) __builtin_prefetch(&slots[home(hash, shift)], 1);
  std::size_t others = 0;
  for (const u64 hash : hashes) {
    Slot& slot = slots[home(hash, shift)];
    const u64 is_at_home = (slot.hash == hash) & (hash != 0);
    slot.count += is_at_home;
    hashes[others] = hash;
    others += 1 - is_at_home;
  }
  total_ += hashes.size() - others;
  for (const u64 hash : hashes.first(others)) add(hash, 1);
}

void HashCounts::insert(Slot& empty, Slot filled) {
  if (filled.count == 0) return;
  if (size_ == most_hashes_) {
    untracked_ += filled.count;
    return;
  }
  empty = filled;
  if (2 * ++size_ <= slots_.size()) return;
  --shift_;
  for (const Slot& slot : std::exchange(slots_, Table<Slot>(2 * slots_.size()))) {
    if (slot.count != 0) slots_[find(slot.hash)] = slot;
  }
}

}  // namespace lbrsim::truth
