// The direction predictors that are one table of two-bit counters.
//
// A direction predictor has `bool predict_and_learn(address, taken)`, which returns what it would
// have predicted. It changes its state only through `Journal::keep`, so that this can be undone.
#pragma once

#include <algorithm>
#include <vector>

#include "models/predictor/config.hpp"
#include "models/predictor/journal.hpp"

namespace lbrsim::predictor {

class Bimodal {
 public:
  Bimodal(const Config& config, Journal& journal)
      : counters_(bit(config.counter_bits), kWeaklyNotTaken),
        index_mask_(low_bits(config.counter_bits)),
        journal_(journal) {}

  bool predict_and_learn(u64 address, bool taken) {
    Counter& counter = journal_.keep(counters_[address & index_mask_]);
    const bool prediction = counter > kWeaklyNotTaken;
    counter = static_cast<Counter>(std::clamp(counter + (taken ? 1 : -1), 0, kStronglyTaken));
    return prediction;
  }

 private:
  using Counter = i16;  // Not a char, whose stores the compiler must assume can change anything.
  static constexpr Counter kWeaklyNotTaken = 1;
  static constexpr int kStronglyTaken = 3;

  std::vector<Counter> counters_;
  u64 index_mask_;
  Journal& journal_;
};

class Gshare {
 public:
  Gshare(const Config& config, Journal& journal)
      : counters_(config, journal),
        history_mask_(low_bits(config.gshare_history)),
        journal_(journal) {}

  bool predict_and_learn(u64 address, bool taken) {
    const bool prediction = counters_.predict_and_learn(address ^ history_, taken);
    journal_.keep(history_) = (history_ << 1 | (taken ? 1 : 0)) & history_mask_;
    return prediction;
  }

 private:
  Bimodal counters_;
  u64 history_mask_;
  u64 history_ = 0;
  Journal& journal_;
};

}  // namespace lbrsim::predictor
