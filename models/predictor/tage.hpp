// TAGE (Seznec and Michaud, 2006): tagged tables indexed by ever longer histories, of which the
// longest that knows the branch decides. All eight are looked up at once, one in each vector lane.
#pragma once

#include <immintrin.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <vector>

#include "models/predictor/config.hpp"
#include "models/predictor/history_hashes.hpp"

namespace lbrsim::predictor {

// Table 0 is the base, which has no tags and so always hits. Table n is in lane n - 1.
class Tage {
 public:
  explicit Tage(const Config& config);

  bool predict(u64 address) {
    const Lanes mixed = history_.hashes() + static_cast<u32>((address * kMixer) >> 32);
    const Lanes slots = (mixed >> index_shift_) + table_starts_;
    slots_[0] = static_cast<u32>(address & base_mask_);
    std::memcpy(&slots_[1], &slots, sizeof slots);
    tags_ = (mixed >> tag_shift_) & kTagMask;

    // Eight plain loads beat the gather instruction on most hosts.
    const Lanes found{raw(1), raw(2), raw(3), raw(4), raw(5), raw(6), raw(7), raw(8)};
    hits_ = top_bits((found & 0xFFFF) == tags_) << 1 | 1;
    const unsigned says_taken = ~(top_bits(found) << 1 | raw(0) >> 31);
    provider_ = longest(hits_);
    provider_says_taken_ = (says_taken >> provider_ & 1) != 0;
    const unsigned runner_up = longest((hits_ ^ 1U << provider_) | 1);
    contested_ = (says_taken >> runner_up & 1) != provider_says_taken_;

    const bool overruled = contested_ & entry(provider_).is_new() & (trust_in_new_entries_ < 0);
    return prediction_ = provider_says_taken_ != overruled;
  }

  void learn(bool taken) {
    Entry& provider = entry(provider_);
    // Only a disagreement with the runner-up shows whether an entry is worth its place.
    const int merit = contested_ * (provider_says_taken_ == taken ? 1 : -1);
    trust_in_new_entries_ = std::clamp(trust_in_new_entries_ + merit * provider.is_new(), -8, 7);
    provider = {provider.tag, static_cast<u8>(std::clamp(provider.useful + merit, 0, 3)),
                static_cast<i8>(std::clamp(provider.counter + 2 * taken - 1, -4, 3))};
    if (prediction_ != taken) allocate(taken);
    history_.push(taken);
  }

 private:
  static constexpr u64 kMixer = 0x9E37'79B9'7F4A'7C15;
  static constexpr unsigned kTagBits = 12;
  static constexpr u32 kTagMask = low_bits(kTagBits);

  // As one word, the tag is its low half, and its top bit is set for "not taken".
  struct alignas(u32) Entry {
    u16 tag = 0xFFFF;
    u8 useful = 0;    // From 0 to 3.
    i8 counter = -1;  // From -4 to 3.

    bool is_new() const { return (useful == 0) & (counter == 0 || counter == -1); }
  };

  static unsigned top_bits(auto lanes) {
    return _mm256_movemask_ps(reinterpret_cast<__m256>(lanes));
  }
  static unsigned longest(unsigned tables) { return 31 - __builtin_clz(tables); }
  Entry& entry(unsigned table) { return entries_[slots_[table]]; }
  u32 raw(unsigned table) { return std::bit_cast<u32>(entry(table)); }

  void allocate(bool taken);

  HistoryHashes history_;
  Lanes table_starts_{};
  Lanes tags_{};
  std::array<u32, kLanes + 1> slots_{};
  std::vector<Entry> entries_;
  u64 base_mask_;
  unsigned index_shift_;
  unsigned tag_shift_;
  unsigned hits_ = 0;  // One bit for each table.
  unsigned provider_ = 0;
  int trust_in_new_entries_ = 0;
  u64 allocations_ = 0;
  bool provider_says_taken_ = false;
  bool contested_ = false;
  bool prediction_ = false;
};

}  // namespace lbrsim::predictor
