#include "app/analysis/path_counts.hpp"

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

namespace lbrsim::analysis {

u64 PathCounts::total() const {
  u64 sum = 0;
  for_each([&](const Path&, u64 count) { sum += count; });
  return sum;
}

std::vector<PathCounts::Entry> PathCounts::sorted() const {
  std::vector<Entry> entries;
  for_each([&](const Path& path, u64 count) { entries.push_back({path, count}); });
  std::ranges::sort(entries, {}, [](const Entry& entry) {
    return std::tuple(entry.path.start(), entry.path.from, entry.path.to);
  });
  return entries;
}

Path PathCounts::Key::path() const {
  return {.from = from,
          .to = to,
          .run = static_cast<u32>(rest >> 32),
          .kind = static_cast<BranchKind>(field(rest, 7, 0)),
          .taken = (rest & bit(8)) != 0,
          .mispredicted = (rest & bit(16)) != 0,
          .spurious = (rest & bit(24)) != 0};
}

// In two passes, so that no look-up waits for the hash or the cache miss of the one before.
std::size_t PathCounts::add_near(std::span<const RetiredBranch> branches, u64& run_start) {
  struct Pending {
    Key key;
    Slot* home;
  };
  std::array<Pending, 64> batch;
  Pending* end = batch.data();
  u64 start = run_start;
  for (const RetiredBranch& branch : branches.first(std::min(branches.size(), batch.size()))) {
    if (is_far(branch.kind)) break;
    const Key key = Key::of({branch.from, branch.to, static_cast<u32>(branch.from - start),
                             branch.kind, branch.taken, branch.mispredicted});
    Slot* slot = &slots_[home(key)];
    __builtin_prefetch(slot);
    *end++ = {key, slot};
    // By arithmetic: as a branch, this would be as hard for the host to predict as the guest's.
    start += (branch.to - start) & -u64{branch.taken};
  }
  run_start = start;

  // Adding can move the table, so those not found at home wait until the end.
  Pending* misses = batch.data();
  for (const Pending* one = batch.data(); one != end; ++one) {
    if (one->home->key == one->key) [[likely]] {
      ++one->home->count;
    } else {
      *misses++ = *one;
    }
  }
  for (const Pending* one = batch.data(); one != misses; ++one) add(one->key, 1);
  return end - batch.data();
}

std::size_t PathCounts::find(const Key& key) const {
  std::size_t index = home(key);
  while (slots_[index].key != key && slots_[index].count != 0) {
    index = (index + 1) & (slots_.size() - 1);
  }
  return index;
}

void PathCounts::add(const Key& key, u64 count) {
  Slot& slot = slots_[find(key)];
  if (slot.count != 0) {
    slot.count += count;
    return;
  }
  slot = {key, count};
  // A collision costs the host a misprediction, so the table stays sparse while that is cheap.
  constexpr std::size_t kSparseSlots = bit(17);
  if (++size_ * (slots_.size() < kSparseSlots ? 8 : 2) > slots_.size()) grow();
}

void PathCounts::grow() {
  const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(slots_.size() * 2));
  --shift_;
  // With one hash for all sizes, filling a table in another's order would pile up at its start.
  multiplier_ *= kGoldenRatio;
  for (const Slot& entry : old) {
    if (entry.count != 0) slots_[find(entry.key)] = entry;
  }
}

}  // namespace lbrsim::analysis
