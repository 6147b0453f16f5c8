#include "models/core/timed_windows.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/legs.hpp"

namespace lbrsim::core {
namespace {

// No gap is longer than this share of the run so far, so that start-up is not taken for typical.
constexpr double kLongestGap = 1.0 / 8;
// Nor may the change from one window's rate to the next sway the cycles so far by more than this.
// A window that meets a short burst would otherwise stand for a whole gap.
constexpr double kMostSway = 1.0 / 64;
// In instructions. Few programs use much of the last cache in so many.
constexpr u64 kStretch = 1'000'000;
// Before a window the predictors learn from untimed code, which only large code needs. So they get
// this many instructions for each miss that the last measurement had in the instruction cache.
constexpr u64 kTrainingForAMiss = 200;
constexpr u64 kMostTrainingWindows = 2;
constexpr double kGoldenRatio = 0.6180339887498949;
constexpr double kNormalAt95Percent = 1.96;

// Calls `visit(count, other's)` for each count of the pipeline's.
void for_each_timed_count(Statistics& one, const Statistics& other, auto visit) {
  for (const auto count : kPipelineCounts) visit(one.*count, other.*count);
  for (const auto count : kTopDownCounts) visit(one.top_down.*count, other.top_down.*count);
}

double squared(double value) { return value * value; }

u64 scaled(u64 count, u64 to, u64 from) {
  return from == 0 ? 0
                   : std::llround(static_cast<double>(count) * static_cast<double>(to) /
                                  static_cast<double>(from));
}

}  // namespace

TimedWindows::TimedWindows(double share, u64 window_instructions, u64 instructions)
    : window_(window_instructions),
      full_gap_(static_cast<double>(window_) * (1 / share - 1)),
      start_(instructions),
      phase_end_(instructions + window_ / 2) {
  for (Rate& rate : rates_) rate.step = bit(Pace::kFractionBits);
}

void TimedWindows::next_phase(u64 cycle, const Statistics& counted) {
  switch (phase_) {
    case Phase::warm_up:
      phase_ = Phase::measurement;
      phase_end_ += window_ / 2;
      measurements_.push_back(cycle);
      break;
    case Phase::measurement:
      add_measurement(measured_, counted);
      measuring_ = {};
      since_measured_ = 0;
      adopt_rates();
      phase_ = Phase::gap;
      gap_end_ = phase_end_ + draw_gap();
      training_start_ =
          gap_end_ - std::min({gap_end_ - phase_end_, kTrainingForAMiss * counted.l1i_misses,
                               kMostTrainingWindows * window_});
      measurements_.push_back(cycle);
      [[fallthrough]];
    case Phase::gap:
      if (phase_end_ < gap_end_) {
        const u64 stop = phase_end_ < training_start_ ? training_start_ : gap_end_;
        phase_end_ += (stop - phase_end_ - 1) % kStretch + 1;
        break;
      }
      phase_ = Phase::warm_up;
      phase_end_ += window_ / 2;
      break;
  }
}

void TimedWindows::add_measurement(Statistics& sum, const Statistics& counted) const {
  const auto add = [&](u64& total, u64 count) {
    total += scaled(count, since_measured_, measuring_.instructions());
  };
  for_each_timed_count(sum, counted, add);
  add(sum.user_instructions, measuring_.user_instructions);
  add(sum.kernel_instructions, measuring_.kernel_instructions);
  add(sum.mispredicted_branches, measuring_.mispredicted_branches);
}

// They vary by a quarter either way, lest they keep step with a loop of the program's.
u64 TimedWindows::draw_gap() {
  const double spread = 0.75 + std::fmod(static_cast<double>(++windows_) * kGoldenRatio, 1) / 2;
  const double longest = kMostSway / std::max(change_, kMostSway / kLongestGap) *
                         static_cast<double>(phase_end_ - start_);
  return 1 + static_cast<u64>(std::min(full_gap_, longest) * spread);
}

// A ring that ran little keeps its rate until several windows have shown enough of it.
void TimedWindows::adopt_rates() {
  for (Rate& rate : rates_) {
    const bool is_enough = rate.pending.instructions >= window_ / 16;
    if (rate.pending.instructions == 0 || (rate.is_known && !is_enough)) continue;
    rate.step =
        std::max<u64>(1, (rate.pending.cycles << Pace::kFractionBits) / rate.pending.instructions);
    rate.is_known = is_enough;
    if (is_enough) rate.pending = {};
  }
  // A gap differs from the window before it about as the window after it does.
  const Work work = std::exchange(this_window_, {});
  const double cpi = static_cast<double>(work.cycles) / static_cast<double>(work.instructions);
  gap_variance_ = windows_ == 0 ? 0 : squared(cpi - last_cpi_) / 2;
  variance_ += gap_variance_ * squared(static_cast<double>(std::exchange(in_gap_, 0)));
  change_ = std::min(cpi, last_cpi_) > 0 ? std::abs(cpi - last_cpi_) / std::min(cpi, last_cpi_) : 0;
  last_cpi_ = cpi;
}

void TimedWindows::count(bool user, u64 instructions, u64 cycles, u64 mispredicted) {
  (phase_ == Phase::gap ? in_gap_ : timed_instructions_) += instructions;
  since_measured_ += instructions;
  if (phase_ != Phase::measurement) return;
  for (Work* work : {&this_window_, &rates_[user].pending}) {
    work->instructions += instructions;
    work->cycles += cycles;
  }
  (user ? measuring_.user_instructions : measuring_.kernel_instructions) += instructions;
  if (user) measuring_.mispredicted_branches += mispredicted;
}

bool TimedWindows::was_measured(u64 cycle) const {
  return (std::ranges::upper_bound(measurements_, cycle) - measurements_.begin()) % 2 == 1;
}

void TimedWindows::estimate(Statistics& whole, const Statistics& counted) const {
  whole.timed_instructions = timed_instructions_;
  const double variance = variance_ + gap_variance_ * squared(static_cast<double>(in_gap_));
  whole.cycles_error = std::llround(kNormalAt95Percent * std::sqrt(variance));

  Statistics measured = measured_;
  if (measured.instructions() == 0) add_measurement(measured, counted);
  // A run that ends within its first warm-up has only that to go by.
  if (measured.instructions() == 0) return;
  for_each_timed_count(whole, measured, [&](u64& estimate, u64 count) {
    estimate = scaled(count, whole.instructions(), measured.instructions());
  });
  whole.mispredicted_branches =
      scaled(measured.mispredicted_branches, whole.user_instructions, measured.user_instructions);
}

void TimedWindows::reset_statistics() {
  variance_ = 0;
  in_gap_ = timed_instructions_ = since_measured_ = 0;
  measuring_ = measured_ = {};
}

}  // namespace lbrsim::core
