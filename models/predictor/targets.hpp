// The predictors of where a taken branch goes.
#pragma once

#include <immintrin.h>

#include <algorithm>
#include <array>
#include <bit>
#include <utility>
#include <vector>

#include "models/predictor/config.hpp"

namespace lbrsim::predictor {

// The last target of each branch, in sets of four with LRU replacement.
class TargetBuffer {
 public:
  explicit TargetBuffer(const Config& config)
      : sets_(bit(config.target_buffer_bits) / kWays),
        orders_(sets_.size(), kFirstOrder),
        set_mask_(sets_.size() - 1) {}

  // Stores the target, and returns the one that it held, or 0.
  u64 exchange(u64 address, u64 target) { return exchange(address, target, find_or_fill(address)); }

  // The same in two parts, for a caller that remembers ways.
  bool holds(u64 address, unsigned way) const {
    return sets_[set_of(address)].addresses[way] == address;
  }

  [[gnu::always_inline]] u64 exchange(u64 address, u64 target, unsigned way) {
    Order& order = orders_[set_of(address)];
    order = kAfterUse[order][way];
    return std::exchange(sets_[set_of(address)].targets[way], target);
  }

  unsigned find_or_fill(u64 address) {
    Set& set = sets_[set_of(address)];
    const unsigned found = _mm256_movemask_pd(reinterpret_cast<__m256d>(set.addresses == address));
    if (found != 0) return std::countr_zero(found);
    const unsigned way = orders_[set_of(address)] >> kWayBits * (kWays - 1);
    set.addresses[way] = address;
    set.targets[way] = 0;
    return way;
  }

 private:
  static constexpr unsigned kWayBits = 2;
  static constexpr unsigned kWays = bit(kWayBits);
  using Addresses = u64 __attribute__((vector_size(8 * kWays)));

  struct alignas(64) Set {
    Addresses addresses{};
    std::array<u64, kWays> targets{};
  };

  // The numbers of a set's ways, with that of the one last used in the lowest bits.
  using Order = u16;
  static constexpr Order kFirstOrder = 0b11'10'01'00;
  static constexpr auto kAfterUse = [] {
    std::array<std::array<u8, kWays>, bit(kWays * kWayBits)> after{};
    for (unsigned order = 0; order < after.size(); ++order) {
      for (unsigned shift = 0; shift < kWays * kWayBits; shift += kWayBits) {
        const unsigned way = order >> shift & (kWays - 1);
        after[order][way] =
            (order & ~low_bits(shift + kWayBits)) | (order & low_bits(shift)) << kWayBits | way;
      }
    }
    return after;
  }();

  u64 set_of(u64 address) const { return (address ^ (address >> 10)) & set_mask_; }

  std::vector<Set> sets_;
  std::vector<Order> orders_;
  u32 set_mask_;
};

// A ring: overflow loses the oldest return addresses, and underflow yields stale ones.
class ReturnStack {
 public:
  explicit ReturnStack(const Config& config)
      : depth_(config.return_stack), addresses_(depth_ + 1) {}

  // Pops for a return, or else pushes the address. Returns what was on top. The place beyond the
  // ring takes what a return would push, which spares the host a branch.
  [[gnu::always_inline]] u64 move(bool pops, u64 address) {
    const u64 top = addresses_[top_];
    const u32 if_pops = -u32{pops};
    const u32 next = top_ + 1 + (if_pops & (2 * depth_ - 2));
    top_ = std::min({next, next - depth_, next - 2 * depth_});
    addresses_[std::min(top_ | if_pops, depth_)] = address;
    return top;
  }

 private:
  u32 depth_;
  u32 top_ = 0;
  std::vector<u64> addresses_;
};

// Tagged tables indexed by the path of the last 4, 12 and 32 taken branches. The longest path that
// is known decides, and a miss is remembered under a longer one.
class IndirectPredictor {
 public:
  explicit IndirectPredictor(const Config& config)
      : entries_(kPathBits.size() << config.indirect_bits), index_bits_(config.indirect_bits) {}

  static u64 path_after(u64 path, u64 target) { return (path << 2) ^ ((target * kMixer) >> 58); }

  // Whether it predicted the target. It predicts `last_target` if no table knows better.
  [[gnu::always_inline]] bool is_predicted(u64 address, u64 path, u64 last_target, u64 target) {
    Entry fallback{last_target};
    std::array<Entry*, kPathBits.size() + 1> candidates{&fallback};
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
      return provided.confident = true;
    }
    if (!std::exchange(provided.confident, false)) provided.target = target;
    if (provider < tags.size() && !std::exchange(candidates[provider + 1]->confident, false)) {
      *candidates[provider + 1] = {target, tags[provider]};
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

  std::vector<Entry> entries_;
  unsigned index_bits_;
};

}  // namespace lbrsim::predictor
