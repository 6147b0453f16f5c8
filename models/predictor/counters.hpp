// The direction predictors that are one table of two-bit counters.
//
// A direction predictor has `bool predict(address)`, and `void learn(taken)` for the same branch.
#pragma once

#include <algorithm>
#include <vector>

#include "models/predictor/config.hpp"

namespace lbrsim::predictor {

class Bimodal {
 public:
  explicit Bimodal(const Config& config)
      : counters_(bit(config.counter_bits), kWeaklyNotTaken),
        index_mask_(low_bits(config.counter_bits)) {}

  bool predict(u64 address) {
    counter_ = &counters_[address & index_mask_];
    return *counter_ > kWeaklyNotTaken;
  }

  void learn(bool taken) {
    *counter_ = static_cast<Counter>(std::clamp(*counter_ + (taken ? 1 : -1), 0, kStronglyTaken));
  }

 private:
  using Counter = i16;  // Not a char, whose stores the compiler must assume can change anything.
  static constexpr Counter kWeaklyNotTaken = 1;
  static constexpr int kStronglyTaken = 3;

  std::vector<Counter> counters_;
  u64 index_mask_;
  Counter* counter_ = nullptr;
};

class Gshare {
 public:
  explicit Gshare(const Config& config)
      : counters_(config), history_mask_(low_bits(config.gshare_history)) {}

  bool predict(u64 address) { return counters_.predict(address ^ history_); }

  void learn(bool taken) {
    counters_.learn(taken);
    history_ = (history_ << 1 | (taken ? 1 : 0)) & history_mask_;
  }

 private:
  Bimodal counters_;
  u64 history_mask_;
  u64 history_ = 0;
};

}  // namespace lbrsim::predictor
