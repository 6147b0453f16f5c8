// The ring of records. Designs that seem to shift their entries only index it differently.
#pragma once

#include <span>
#include <vector>

#include "models/lbr/filter.hpp"
#include "models/lbr/record_format.hpp"

namespace lbrsim::lbr {

class RecordStack {
 public:
  explicit RecordStack(u32 depth) : slots_(depth) {}

  // Takes in the branches that the filter keeps, and returns how many records that pushed.
  u64 record(std::span<const RetiredBranch> branches, const Filter& filter);

  void duplicate_top();
  void reset(u32 depth);

  // Empties the stack if `saved` has another depth, as XRSTORS does.
  void restore(const RecordStack& saved);

  u32 depth() const { return static_cast<u32>(slots_.size()); }

  // Counts in 64 bits if the depth is a power of two, and otherwise modulo the depth.
  u64 tos() const { return is_power_of_two(depth()) ? count_ : top_; }
  void set_tos(u64 tos);

  const Record& newest() const { return slots_[top_]; }
  Record& slot(u32 index) { return slots_[index]; }
  Record& by_age(u32 age) { return slots_[top_ >= age ? top_ - age : top_ + depth() - age]; }

 private:
  u64 record_history(std::span<const RetiredBranch> branches, const Filter& filter);
  u64 record_calls(std::span<const RetiredBranch> branches, const Filter& filter);
  void push(const Record& record);
  void pop();

  std::vector<Record> slots_;
  u32 top_ = 0;
  u64 count_ = 0;
  u64 last_update_ = 0;  // A cycle.
};

}  // namespace lbrsim::lbr
