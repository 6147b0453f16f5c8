// The one table behind the truth and the sampled profile.
#pragma once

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
    const Key key = Key::of(path);
    Slot& slot = slots_[find(key)];
    if (slot.count == 0) [[unlikely]] {
      insert(slot, key.from, key.to, key.rest, count);
    } else {
      slot.count += count;
    }
  }

  u64 count(const Path& path) const { return slots_[find(Key::of(path))].count; }

  // The number of different paths, and the sum of their counts.
  std::size_t size() const { return size_; }
  u64 total() const;

  // Calls `visit(path, count)` in an order that is the same on every repeat.
  template <typename Visit>
  void for_each(Visit visit) const {
    for (const Slot& slot : slots_) {
      if (slot.count != 0) visit(slot.key.path(), slot.count);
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
  // A Path in three words, packed by arithmetic so that it stays in registers.
  struct Key {
    u64 from;
    u64 to;
    u64 rest;

    static Key of(const Path& path) {
      return {path.from, path.to,
              u64{path.run} << 32 | u64{path.spurious} << 24 | u64{path.mispredicted} << 16 |
                  u64{path.taken} << 8 | static_cast<u8>(path.kind)};
    }

    Path path() const;
  };

  struct Slot {
    Key key;
    u64 count;
  };

  std::size_t find(const Key& key) const {
    const u64 mixed = (key.from ^ std::rotl(key.to, 21) ^ std::rotl(key.rest, 13)) * multiplier_;
    for (std::size_t index = mixed >> shift_;; index = (index + 1) & (slots_.size() - 1)) {
      const Key& held = slots_[index].key;
      const u64 difference = (held.from ^ key.from) | (held.to ^ key.to) | (held.rest ^ key.rest);
      if (difference == 0 || slots_[index].count == 0) [[likely]] {
        return index;
      }
    }
  }

  void insert(Slot& slot, u64 from, u64 to, u64 rest, u64 count);

  static constexpr unsigned kFirstBits = 6;
  static constexpr u64 kGoldenRatio = 0x9E37'79B9'7F4A'7C15;

  std::vector<Slot> slots_ = std::vector<Slot>(bit(kFirstBits));
  unsigned shift_ = 64 - kFirstBits;
  u64 multiplier_ = kGoldenRatio;
  std::size_t size_ = 0;
};

}  // namespace lbrsim::analysis
