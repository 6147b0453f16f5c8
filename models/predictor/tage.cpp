#include "models/predictor/tage.hpp"

#include <cmath>

namespace lbrsim::predictor {
namespace {

std::array<unsigned, kLanes> geometric_lengths(unsigned longest) {
  constexpr double kShortest = 4;
  std::array<unsigned, kLanes> lengths{};
  for (unsigned table = 0; table < kLanes; ++table) {
    lengths[table] = static_cast<unsigned>(
        std::lround(kShortest * std::pow(longest / kShortest, table / (kLanes - 1.0))));
  }
  return lengths;
}

}  // namespace

Tage::Tage(const Config& config)
    : history_(geometric_lengths(config.tage_history)),
      entries_(bit(config.counter_bits) + (kLanes << config.tage_table_bits)),
      base_mask_(low_bits(config.counter_bits)),
      index_shift_(32 - config.tage_table_bits),
      tag_shift_(index_shift_ - kTagBits) {
  for (unsigned lane = 0; lane < kLanes; ++lane) {
    table_starts_[lane] = (1U << config.counter_bits) + (lane << config.tage_table_bits);
  }
}

// Takes an entry with a longer history than the one that failed. Useful ones are passed over but
// lose some of their standing, so that no entry stays for ever.
void Tage::allocate(bool taken) {
  unsigned table = provider_ + 1;
  // Skipping a table now and then keeps two branches from evicting each other in turn.
  const bool skip = (++allocations_ * kMixer) >> 62 == 0;
  if (skip && table < kLanes) ++table;
  for (; table <= kLanes; ++table) {
    Entry& candidate = entry(table);
    if (candidate.useful == 0) {
      candidate = {static_cast<u16>(tags_[table - 1]), 0, static_cast<i8>(taken ? 0 : -1)};
      return;
    }
    --candidate.useful;
  }
}

}  // namespace lbrsim::predictor
