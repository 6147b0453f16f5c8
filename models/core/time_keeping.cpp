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
  cpu_.footprint().clear();
}

void Core::hand_clock_to(bool pipeline) {
  const u64 before = now();
  is_timed_ = pipeline;
  skipped_cycles_ += before - now();
  position_ = 0;
}

void Core::change_phase() {
  windows_->next_phase(now(), pipeline_statistics());
  const bool is_gap = windows_->phase() == TimedWindows::Phase::gap;
  trains_predictor_ = windows_->trains();
  if (!is_timed_) end_stretch(!is_gap);
  pipeline_->reset_statistics();
  const bool has_right_clock = is_timed_ != is_gap;
  if (has_right_clock) return;
  hand_clock_to(!is_gap);
  if (is_gap) start_footprint();
}

void Core::start_footprint() {
  cpu_.flush_tlb();
  cpu_.footprint().start();
}

// A long gap starts afresh now and then, lest each stretch look at all the pages of the others.
void Core::end_stretch(bool ends_gap) {
  constexpr std::size_t kMostStretches = 16;
  Warming& warming = pipeline_->warming();
  warming.add(cpu_.footprint().take());
  if (!ends_gap && warming.stretches() < kMostStretches) return;
  warming.apply();
  cpu_.footprint().stop();
  if (!ends_gap) start_footprint();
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
