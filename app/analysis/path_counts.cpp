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

void PathCounts::insert(Entry& slot, Path path, u64 count) {
  slot = {path, count};
  ++size_;
  // A collision costs the host a misprediction, so the table stays sparse while that is cheap.
  constexpr std::size_t kSparseSlots = bit(17);
  if (size_ * (slots_.size() < kSparseSlots ? 8 : 2) <= slots_.size()) return;

  const std::vector<Entry> old = std::exchange(slots_, std::vector<Entry>(slots_.size() * 2));
  --shift_;
  // With one hash for all sizes, filling a table in another's order would pile up at its start.
  multiplier_ *= kGoldenRatio;
  for (const Entry& entry : old) {
    if (entry.count != 0) slots_[find(entry.path)] = entry;
  }
}

}  // namespace lbrsim::analysis
