// Which of its two models gives the core the time: the pipeline, or the instruction clock.
#include "models/core/core.hpp"
#include "models/core/pipeline.hpp"
#include "models/core/timed_windows.hpp"

namespace lbrsim::core {

void Core::start_timing() {
  if (config_.model == Model::functional) return;
  // Timing code saves less for its price than translated code does.
  constexpr u64 kHotterBy = 4;
  pipeline_ = std::make_unique<Pipeline>(config_, cpu_, kHotterBy * control_.translate_after);
  hand_clock_to(true);
  if (control_.timed_share == 1) return;
  windows_ =
      std::make_unique<TimedWindows>(control_.timed_share, control_.timed_window, instructions_);
  pipeline_->go_by(page_history_);
}

void Core::hand_clock_to(bool pipeline) {
  const u64 before = now();
  is_timed_ = pipeline;
  skipped_cycles_ += before - now();
  position_ = 0;
}

void Core::change_phase() {
  using Phase = TimedWindows::Phase;
  windows_->next_phase(now(), pipeline_statistics());
  pipeline_->reset_statistics();
  if (windows_->phase() == Phase::gap) {
    hand_clock_to(false);
    // So each page that the gap uses is walked for, at no cost to its other accesses.
    cpu_.flush_tlb();
    cpu_.walk_log = &pages_in_gap_;
  } else if (windows_->phase() == Phase::warm_up) {
    hand_clock_to(true);
    cpu_.walk_log = nullptr;
    page_history_.add(pages_in_gap_);
    pages_in_gap_.clear();
  }
}

bool Core::was_timed(u64 cycle) const {
  return windows_ != nullptr ? windows_->was_measured(cycle) : pipeline_ != nullptr;
}

Statistics Core::pipeline_statistics() const {
  Statistics all = statistics_;
  all.timed = pipeline_ != nullptr;
  if (pipeline_ != nullptr) pipeline_->add_to(all);
  return all;
}

Statistics Core::statistics() const {
  const Statistics counted = pipeline_statistics();
  Statistics all = counted;
  if (windows_ != nullptr) windows_->estimate(all, counted);
  return all;
}

void Core::reset_statistics() {
  statistics_ = {};
  if (pipeline_ != nullptr) pipeline_->reset_statistics();
  if (windows_ != nullptr) windows_->reset_statistics();
}

}  // namespace lbrsim::core
