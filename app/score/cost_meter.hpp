// Times the PMI handler and the driver's functions from outside, by their branches.
#pragma once

#include <immintrin.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "app/score/cost.hpp"
#include "common/branch.hpp"
#include "common/lbr_design.hpp"

namespace lbrsim::score {

struct DriverEntryPoints {
  // Throws Error if one is missing.
  static DriverEntryPoints find(std::string_view kernel_image);
  static DriverEntryPoints find_in_linux(std::string_view kernel_image, const LbrDesign& lbr);

  u64 read;
  u64 filter;
  u64 switch_out;
  u64 switch_in;
  u64 await_pmi;
  u64 drain = kNever;  // Collects PEBS records, which counts as PMI time wherever it is called.
};

class CostMeter {
 public:
  enum class Moment { other, pmi_began, drain_began, pmi_ended, switched_in };

  explicit CostMeter(const DriverEntryPoints& functions);

  // Every branch that is in the kernel at either end.
  Moment follow(const RetiredBranch& branch);

  // Instead of that, for a near branch that starts and stops nothing. Returns false for the others.
  // Most of the driver's branches are such, so this has no branch of its own on their kind.
  bool passes(BranchKind taken, u64 to) {
    const i64 nesting = nesting_ + kNestingChanges[static_cast<u8>(taken)];
    const auto is_entered = reinterpret_cast<__m256d>(heeded_ == to);
    const bool is_heeded = nesting < least_nesting_ || _mm256_movemask_pd(is_entered) != 0;
    if (is_heeded && taken != BranchKind::none) return false;
    nesting_ = nesting;
    return true;
  }

  // The core stalled to write a PEBS record.
  void add_assist(u64 cycles);

  bool in_pmi() const { return pmi_.running(); }

  void restart(u64 cycle);

  u64 spent() const { return pmi_.cycles + switch_cycles(); }
  u64 samples_read() const { return samples_read_; }
  DriverCycles cycles() const;

 private:
  static constexpr auto kNestingChanges = [] {
    using enum BranchKind;
    std::array<i8, static_cast<u8>(nmi) + 1> changes{};
    for (const auto kind : {call, indirect_call, exception, interrupt, nmi}) {
      changes[static_cast<u8>(kind)] = 1;
    }
    for (const auto kind : {ret, iret}) changes[static_cast<u8>(kind)] = -1;
    return changes;
  }();

  Moment move_watches(const RetiredBranch& branch);
  void note_what_to_heed();
  u64 switch_cycles() const;

  // Runs from the branch that enters something to the return that leaves it, so a tail call into
  // it or out of it is no different.
  struct Stopwatch {
    u64 entry_point = kNever;
    u64 began = kNever;
    i64 nesting = 0;
    u64 cycles = 0;

    bool running() const { return began != kNever; }
    void start(u64 now, i64 nesting_now);
    bool stop_if_left(u64 now, i64 nesting_now);
  };

  Stopwatch pmi_;
  std::array<Stopwatch, 2> in_handler_;  // Reading, then filtering.
  // Waiting, out, then in. Their clock stands still during a PMI.
  std::array<Stopwatch, 3> in_switch_;
  u64 interrupts_ = 0;
  u64 samples_read_ = 0;
  i64 nesting_ = 0;  // Calls and traps, less returns.

  // Where a branch may start a watch, and the nesting below which one stops.
  using EntryPoints = u64 __attribute__((vector_size(4 * sizeof(u64))));
  EntryPoints heeded_{};
  i64 least_nesting_ = 0;
};

}  // namespace lbrsim::score
