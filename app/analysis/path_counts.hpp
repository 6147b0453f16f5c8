// The one table behind the truth and the sampled profile.
#pragma once

#include <array>
#include <bit>
#include <vector>

#include "common/branch.hpp"

namespace lbrsim::analysis {

// A branch, with the straight run of code that led to it from the last taken branch. Counting the
// two together gives edge, range and block counts for one look-up a branch.
struct Path {
  static constexpr u32 kNoRun = ~u32{0};

  u64 from = 0;
  u64 to = 0;
  u32 run = kNoRun;  // In bytes, up to `from`.
  // `none` in a sample, which does not tell, and for a run that ended without a branch.
  BranchKind kind = BranchKind::none;
  bool taken = true;
  bool mispredicted = false;
  bool spurious = false;  // A sampled entry that is another task's, or a duplicate.

  bool has_range() const { return taken && run != kNoRun; }
  u64 start() const { return from - run; }

  // Keys for summing over the paths that have these in common.
  Path edge() const { return {.from = from, .to = to}; }
  Path source() const { return {.from = from}; }
  Path range() const { return {.from = from, .run = run}; }
};

// Open addressing. Its size follows the code that ran, and not how long it ran.
class PathCounts {
 public:
  struct Entry {
    Path path;
    u64 count = 0;
  };

  void add(const Path& path, u64 count = 1) {
    Entry& slot = slots_[find(path)];
    if (slot.count == 0) [[unlikely]] {
      insert(slot, path, count);
    } else {
      slot.count += count;
    }
  }

  u64 count(const Path& path) const { return slots_[find(path)].count; }

  // The number of different paths, and the sum of their counts.
  std::size_t size() const { return size_; }
  u64 total() const;

  // Calls `visit(path, count)` in an order that is the same on every repeat.
  template <typename Visit>
  void for_each(Visit visit) const {
    for (const Entry& slot : slots_) {
      if (slot.count != 0) visit(slot.path, slot.count);
    }
  }

  // The sums by `key` of the paths that `wanted` accepts.
  template <typename Wanted>
  PathCounts sum_by(Path (Path::*key)() const, Wanted wanted) const {
    PathCounts sums;
    for_each([&](const Path& path, u64 count) {
      if (wanted(path)) sums.add((path.*key)(), count);
    });
    return sums;
  }

  // By start, source and target.
  std::vector<Entry> sorted() const;

 private:
  using Words = std::array<u64, 3>;

  std::size_t find(const Path& path) const {
    const auto key = std::bit_cast<Words>(path);
    const u64 mixed = (key[0] ^ std::rotl(key[1], 21) ^ std::rotl(key[2], 13)) * multiplier_;
    for (std::size_t index = mixed >> shift_;; index = (index + 1) & (slots_.size() - 1)) {
      const auto held = std::bit_cast<Words>(slots_[index].path);
      const u64 difference = (held[0] ^ key[0]) | (held[1] ^ key[1]) | (held[2] ^ key[2]);
      if (difference == 0 || slots_[index].count == 0) [[likely]] {
        return index;
      }
    }
  }

  void insert(Entry& slot, Path path, u64 count);

  static constexpr unsigned kFirstBits = 6;
  static constexpr u64 kGoldenRatio = 0x9E37'79B9'7F4A'7C15;

  std::vector<Entry> slots_ = std::vector<Entry>(bit(kFirstBits));
  unsigned shift_ = 64 - kFirstBits;
  u64 multiplier_ = kGoldenRatio;
  std::size_t size_ = 0;
};

}  // namespace lbrsim::analysis
