// TAGE (Seznec and Michaud, 2006): tagged tables indexed by ever longer histories, of which the
// longest that knows the branch decides. All eight are looked up at once, one in each vector lane.
#pragma once

#include <immintrin.h>

#include <bit>

#include "models/predictor/counters.hpp"
#include "models/predictor/history_hashes.hpp"

namespace lbrsim::predictor {

class Tage {
 public:
  explicit Tage(const Config& config);

  bool predict(u64 address) {
    const Lanes mixed = history_.hashes() + static_cast<u32>((address * kMixer) >> 32);
    slots_ = (mixed >> index_shift_) + table_starts_;
    tags_ = (mixed >> tag_shift_) & kTagMask;
    const auto found = reinterpret_cast<Lanes>(_mm256_i32gather_epi32(
        reinterpret_cast<const int*>(entries_.data()), reinterpret_cast<__m256i>(slots_), 4));
    hits_ = _mm256_movemask_ps(reinterpret_cast<__m256>((found & 0xFFFF) == tags_));

    base_prediction_ = base_.predict(address);
    if (hits_ == 0) return prediction_ = base_prediction_;
    const Entry& provider = entry(longest(hits_));
    const bool use_alternative = provider.is_new() && trust_in_new_entries_ < 0;
    return prediction_ = use_alternative ? alternative() : provider.taken();
  }

  void learn(bool taken) {
    if (hits_ == 0) {
      base_.learn(taken);
    } else {
      train_provider(taken);
    }
    if (prediction_ != taken) allocate(taken);
    history_.push(taken);
  }

 private:
  static constexpr u64 kMixer = 0x9E37'79B9'7F4A'7C15;
  static constexpr unsigned kTagBits = 12;
  static constexpr u32 kTagMask = low_bits(kTagBits);

  struct Entry {
    u16 tag = 0xFFFF;  // First, for the vector comparison.
    i8 counter = 0;    // From -4 to 3.
    u8 useful = 0;     // From 0 to 3.

    bool taken() const { return counter >= 0; }
    bool is_new() const { return useful == 0 && (counter == 0 || counter == -1); }
  };

  static unsigned longest(unsigned tables) { return std::bit_width(tables) - 1; }
  Entry& entry(unsigned table) { return entries_[slots_[table]]; }

  // What would have been predicted without the provider.
  bool alternative() {
    const unsigned others = hits_ & low_bits(longest(hits_));
    return others == 0 ? base_prediction_ : entry(longest(others)).taken();
  }

  void train_provider(bool taken) {
    Entry& provider = entry(longest(hits_));
    if (provider.taken() != alternative()) {
      const int step = provider.taken() == taken ? 1 : -1;
      if (provider.is_new())
        trust_in_new_entries_ = std::clamp(trust_in_new_entries_ + step, -8, 7);
      provider.useful = static_cast<u8>(std::clamp(provider.useful + step, 0, 3));
    }
    provider.counter = static_cast<i8>(std::clamp(provider.counter + (taken ? 1 : -1), -4, 3));
  }

  void allocate(bool taken);

  HistoryHashes history_;
  Lanes table_starts_{};
  Lanes slots_{};
  Lanes tags_{};
  Bimodal base_;
  std::vector<Entry> entries_;
  unsigned index_shift_;
  unsigned tag_shift_;
  unsigned hits_ = 0;  // One bit for each table.
  int trust_in_new_entries_ = 0;
  u64 allocations_ = 0;
  bool base_prediction_ = false;
  bool prediction_ = false;
};

}  // namespace lbrsim::predictor
