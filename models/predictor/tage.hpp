// TAGE (Seznec and Michaud, 2006): tagged tables indexed by ever longer histories, of which the
// longest that knows the branch decides.
#pragma once

#include <vector>

#include "models/predictor/config.hpp"
#include "models/predictor/history_hashes.hpp"

namespace lbrsim::predictor {

// Table 0 is the base, which has no tags and so always hits.
class Tage {
 public:
  Tage(const Config& config, Journal& journal);

  bool predict_and_learn(u64 address, bool taken);

  // The same for each branch in turn. Appends the places of those that it got wrong.
  void predict_each(Conditionals branches, std::vector<u32>& wrong);

 private:
  static constexpr unsigned kTables = 9;

  // A longer row spares the host mispredicted branches, but more of it looks at changed entries.
  static constexpr unsigned kRow = 2 * kLanes;

  static_assert(kRow <= Conditionals::kSlack);

  // The entries of the longest two histories that know a branch.
  struct Hits {
    u32 provider;
    u32 runner_up;
  };

  void hash(HistoryHashes::Branch first, Lanes seeds, Lanes keys, unsigned lane);
  unsigned look_up_eight(Lanes keys, unsigned lane);
  Hits look_up(unsigned lane);
  bool learn(unsigned lane, Hits hits, bool taken);
  void allocate(unsigned lane, bool taken, unsigned provider);
  u32& entry(unsigned table, unsigned lane);
  u32 tag(unsigned table, unsigned lane) const;
  void change(unsigned table, unsigned lane, u32 value);

  // For each branch of a row: in each table a word with its index on top and then its tag, and what
  // it found there.
  alignas(Lanes) std::array<std::array<u32, kRow>, kTables> hashes_{};
  alignas(Lanes) std::array<u32, kRow> providers_{}, runners_up_{};
  unsigned stale_lanes_ = 0;  // Those that look at an entry which has since changed.

  Journal& journal_;
  HistoryHashes history_;
  std::array<HistoryHashes::Length, kTables> lengths_;
  std::vector<u32> entries_;
  std::array<u32*, kTables> tables_;
  std::array<u32, kTables> index_shifts_;
  int trust_in_new_entries_ = 0;
  u64 allocations_ = 0;
  // By the provider's state, whether the runner-up disagreed, and the outcome.
  std::array<u32, 32 * 2 * 2> next_states_{};
};

}  // namespace lbrsim::predictor
