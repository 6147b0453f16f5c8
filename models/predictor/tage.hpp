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
  void predict_each(const Conditionals& branches, std::vector<u32>& wrong);

 private:
  static constexpr unsigned kTables = 9;

  // A longer row spares the host mispredicted branches, but more of it looks at changed entries.
  static constexpr unsigned kRow = 4 * kLanes;

  void search(HistoryHashes::Branch first, Lanes seeds, Lanes keys, unsigned lane);
  unsigned unsettled_lanes(Lanes keys, unsigned lane) const;
  bool learn(unsigned lane, bool taken);
  void allocate(unsigned lane, bool taken, unsigned provider);
  void change(unsigned table, unsigned lane, u32 entry);

  // Where the branches of a row look in each table, and for what.
  alignas(Lanes) std::array<std::array<u32, kRow>, kTables> slots_{}, tags_{};
  u64 changed_lanes_ = 0;  // Those of them that look at an entry which has since changed.

  Journal& journal_;
  HistoryHashes history_;
  std::array<HistoryHashes::Length, kTables> lengths_;
  std::array<Lanes, kTables> table_starts_{};
  std::vector<u32> entries_;
  u32 base_mask_;
  u32 index_shift_;
  int trust_in_new_entries_ = 0;
  u64 allocations_ = 0;
  // By the provider's state, whether the runner-up disagreed, and the outcome.
  std::array<u32, 32 * 2 * 2> next_states_{};
};

}  // namespace lbrsim::predictor
