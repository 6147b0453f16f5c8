#include "app/analysis/path_counts.hpp"

#include <algorithm>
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

void PathCounts::insert(Slot& slot, u64 from, u64 to, u64 rest, u64 count) {
  slot = {{from, to, rest}, count};
  ++size_;
  // A collision costs the host a misprediction, so the table stays sparse while that is cheap.
  constexpr std::size_t kSparseSlots = bit(17);
  if (size_ * (slots_.size() < kSparseSlots ? 8 : 2) <= slots_.size()) return;

  const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(slots_.size() * 2));
  --shift_;
  // With one hash for all sizes, filling a table in another's order would pile up at its start.
  multiplier_ *= kGoldenRatio;
  for (const Slot& entry : old) {
    if (entry.count != 0) slots_[find(entry.key)] = entry;
  }
}

}  // namespace lbrsim::analysis
