// The predictors of where a taken branch goes.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <span>
#include <utility>
#include <vector>

#include "models/predictor/config.hpp"
#include "models/predictor/journal.hpp"

namespace lbrsim::predictor {

// The last target of each branch, in sets of four with LRU replacement.
class TargetBuffer {
 public:
  // While a direct branch finds its address and its reach in an entry, that has its target too.
  struct alignas(32) Entry {
    u64 address = 0;
    u64 target = 0;
    u64 last_use = 0;
    u32 reach = 0;
  };

  static u32 reach_of(u64 address, u64 target, bool is_direct) {
    return is_direct ? static_cast<u32>(target - address) : kIndirect;
  }

  TargetBuffer(const Config& config, Journal& journal)
      : entries_(kWays + bit(config.target_buffer_bits)),
        set_mask_(bit(config.target_buffer_bits) / kWays - 1),
        journal_(journal) {}

  // Stores the target, and returns the one that it held, or 0.
  u64 exchange(u64 address, u64 target, bool is_direct) {
    bool is_new = false;
    Entry& entry = entries_[find_or_fill(address, reach_of(address, target, is_direct), is_new)];
    entry.last_use = count_uses(1);
    return exchange(entry, is_new, target);
  }

  // The same in parts, for a caller that remembers entries. This returns the first use's number.
  u64 count_uses(u64 count) { return std::exchange(uses_, uses_ + count); }

  // The first entry is no branch's, and stays blank but for its last use.
  Entry* entries() { return entries_.data(); }

  [[gnu::noinline]] u32 find_or_fill(u64 address, u32 reach, bool& is_new) {
    const std::span set(&entries_[(1 + ((address ^ address >> 10) & set_mask_)) * kWays], kWays);
    auto entry = std::ranges::find(set, address, &Entry::address);
    is_new = entry == set.end();
    if (is_new) {
      entry = std::ranges::min_element(set, {}, &Entry::last_use);
      journal_.keep(entry->address) = address;
    }
    if (entry->reach != reach) journal_.keep(entry->reach) = reach;
    return static_cast<u32>(&*entry - entries_.data());
  }

  u64 exchange(Entry& entry, bool is_new, u64 target) {
    const u64 held = std::exchange(journal_.keep(entry.target), target);
    return is_new ? 0 : held;
  }

 private:
  static constexpr unsigned kWays = 4;
  // In effect no direct branch has it: it would span 2 GB to the byte.
  static constexpr u32 kIndirect = bit(31);

  std::vector<Entry> entries_;
  u64 set_mask_;
  u64 uses_ = 1;
  Journal& journal_;
};

// A ring: overflow loses the oldest return addresses, and underflow yields stale ones.
class ReturnStack {
 public:
  struct Move {
    bool pops;
    u64 address;  // That it returns to, or else pushes.
  };

  ReturnStack(const Config& config, Journal& journal)
      : depth_(config.return_stack), addresses_(2 * depth_), journal_(journal) {
    for (u32 top = 0; top < depth_; ++top) {
      tops_after_.push_back({(top + 1) % depth_, (top + depth_ - 1) % depth_});
    }
  }

  // Makes `move_of(item)` for each item, and keeps only those that are mispredicted returns. A
  // return pushes beyond the ring, which spares the host a branch.
  [[gnu::always_inline]] std::span<u32> sift(std::span<u32> items, auto move_of) {
    u64* const addresses = addresses_.data();
    const auto* const tops_after = tops_after_.data();
    const u64 depth = depth_;
    u64 top = top_;
    u32* kept = items.data();
    for (const u32 item : items) {
      const Move move = move_of(item);
      const u64 if_pops = -u64{move.pops};
      if (((addresses[top] ^ move.address) & if_pops) != 0) [[unlikely]] {
        *kept++ = item;
      }
      top = tops_after[top][move.pops];
      addresses[top + (depth & if_pops)] = move.address;
    }
    top_ = static_cast<u32>(top);
    return {items.data(), kept};
  }

  // Returns false for a mispredicted return.
  bool make(Move move) {
    u32 only = 0;
    return sift({&only, 1}, [=](u32) { return move; }).empty();
  }

  // Before so many moves, if they may be taken back.
  void keep(std::size_t moves) {
    u32 up = journal_.keep(top_), down = top_;
    journal_.keep(addresses_[top_]);
    for (std::size_t left = std::min<std::size_t>(moves, depth_ / 2); left > 0; --left) {
      journal_.keep(addresses_[up = tops_after_[up][0]]);
      journal_.keep(addresses_[down = tops_after_[down][1]]);
    }
  }

 private:
  u32 depth_;
  u32 top_ = 0;
  std::vector<u64> addresses_;
  std::vector<std::array<u32, 2>> tops_after_;  // A call, and a return.
  Journal& journal_;
};

// Tagged tables indexed by the path of the last 4, 12 and 32 taken branches. The longest path that
// is known decides, and a miss is remembered under a longer one.
class IndirectPredictor {
 public:
  static constexpr unsigned kPathShift = 2;

  IndirectPredictor(const Config& config, Journal& journal)
      : entries_(kPathBits.size() << config.indirect_bits),
        index_bits_(config.indirect_bits),
        journal_(journal) {}

  static u64 path_after(u64 path, u64 target) {
    return path << kPathShift ^ (target * kMixer) >> 58;
  }

  // Whether it predicted the target. It predicts `last_target` if no table knows better.
  [[gnu::always_inline]] bool is_predicted(u64 address, u64 path, u64 last_target, u64 target) {
    fallback_ = {.target = last_target, .confident = true};
    std::array<Entry*, kPathBits.size() + 1> candidates{&fallback_};
    std::array<u32, kPathBits.size()> tags;
    unsigned hits = 0;
#pragma GCC unroll 3
    for (u64 table = 0; table < kPathBits.size(); ++table) {
      const u64 hash = ((path & low_bits(kPathBits[table])) * kMixer + address) * kMixer;
      candidates[table + 1] = &entries_[table << index_bits_ | hash >> (64 - index_bits_)];
      tags[table] = static_cast<u32>(hash >> 16);
      hits |= unsigned{candidates[table + 1]->tag == tags[table]} << table;
    }
    const unsigned provider = std::bit_width(hits);
    Entry& provided = *candidates[provider];
    if (provided.target == target) [[likely]] {
      if (!provided.confident) journal_.keep(provided.confident) = true;
      return true;
    }
    if (!loses_confidence(provided)) journal_.keep(provided.target) = target;
    if (provider < tags.size() && !loses_confidence(*candidates[provider + 1])) {
      journal_.keep(candidates[provider + 1]->target) = target;
      journal_.keep(candidates[provider + 1]->tag) = tags[provider];
    }
    return false;
  }

 private:
  static constexpr u64 kMixer = 0x9E37'79B9'7F4A'7C15;
  static constexpr std::array<unsigned, 3> kPathBits{8, 24, 64};

  struct Entry {
    u64 target = 0;
    u32 tag = 0;
    bool confident = false;
  };

  bool loses_confidence(Entry& entry) {
    return std::exchange(journal_.keep(entry.confident), false);
  }

  std::vector<Entry> entries_;
  Entry fallback_;
  unsigned index_bits_;
  Journal& journal_;
};

}  // namespace lbrsim::predictor
