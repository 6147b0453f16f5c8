// `simulation.timed_share`: which instructions are timed, and what the others are taken to cost.
// A window is a warm-up and then a measurement, whose rate the clock keeps until the next window.
#pragma once

#include <array>
#include <vector>

#include "models/core/statistics.hpp"

namespace lbrsim::core {

class TimedWindows {
 public:
  enum class Phase { warm_up, measurement, gap };

  // The first window begins now, when so many instructions have retired.
  TimedWindows(double share, u64 window_instructions, u64 instructions);

  Phase phase() const { return phase_; }
  // In instructions. A gap goes in stretches, each of which is a phase.
  u64 phase_end() const { return phase_end_; }

  // Whether it is the end of a gap, where the predictors learn from untimed code.
  bool trains() const { return phase_ == Phase::gap && phase_end_ > training_start_; }

  // At `phase_end`. `counted` has the pipeline's statistics of the phase that ends.
  void next_phase(u64 cycle, const Statistics& counted);

  // `cycles` leaves out the instructions that are timed even in a gap.
  void count(bool user, u64 instructions, u64 cycles, u64 mispredicted);

  // As a Pace has it.
  u64 step(bool user) const { return rates_[user].step; }

  bool was_measured(u64 cycle) const;

  // Scales what the windows counted to the whole run. `counted` is that of the present phase.
  void estimate(Statistics& whole, const Statistics& counted) const;
  void reset_statistics();

 private:
  struct Work {
    u64 instructions = 0;
    u64 cycles = 0;
  };

  struct Rate {
    Work pending;
    u64 step;
    bool is_known = false;
  };

  void add_measurement(Statistics& sum, const Statistics& counted) const;
  void adopt_rates();
  u64 draw_gap();

  const u64 window_;
  const double full_gap_;
  const u64 start_;
  u64 windows_ = 0;
  Phase phase_ = Phase::warm_up;
  u64 phase_end_;
  u64 training_start_ = 0;
  u64 gap_end_ = 0;
  std::array<Rate, 2> rates_;      // The kernel's, then the user's.
  std::vector<u64> measurements_;  // The cycles at which each began and ended.

  Work this_window_;
  double last_cpi_ = 0;
  double change_ = 0;        // From the one before, over the lesser of the two.
  double gap_variance_ = 0;  // Of the last gap's cycles for each instruction.
  u64 in_gap_ = 0;           // Untimed instructions since the last measurement.
  double variance_ = 0;      // Of the cycles of the gaps before that.
  u64 timed_instructions_ = 0;
  // The windows lie closer at times, so each one's counts are weighted by the instructions since
  // the one before.
  u64 since_measured_ = 0;
  Statistics measuring_;
  Statistics measured_;
};

}  // namespace lbrsim::core
