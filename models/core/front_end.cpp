#include "models/core/front_end.hpp"

#include "models/core/statistics.hpp"

namespace lbrsim::core {

FrontEnd::FrontEnd(const Config& config, Cache& l2, Tlb& shared_tlb)
    : time_(ticks_of(config.frontend_stages + config.schedule_stages)),
      taken_gap_(ticks_of(config.taken_branch_cycles)),
      bubble_(ticks_of(config.second_btb_bubble)),
      first_btb_(config.first_btb),
      uop_cache_(config.uop_cache),
      queue_(std::max(config.fetch_queue, kLanes)),
      tlb_(config.tlb.instruction, config.tlb.shared_latency, &shared_tlb),
      l1i_(config.l1i, &l2, config.memory_latency, config.instruction_prefetch_lines) {}

// The decoders, once started, hand back to the micro-op cache only after a branch.
void FrontEnd::fetch_bytes(const TimedBlock& timed) {
  if (is_cached(timed)) {
    decoding_.goes_on = !decoding_.passed_branch;
    if (!decoding_.goes_on) return;
  } else if (++timed.decodings == uop_cache_.fill_after) {
    timed.decodings = 0;
    timed.cached_until = uop_fills_ + uop_cache_.size;
    uop_fills_ += timed.cached_size;
  }

  time_ = std::max(time_, queue_.last_free());
  if (!decoding_.goes_on || timed.decoding.end - timed.bytes != decoding_.end) states_ = {};
  if (!decoding_.goes_on) {
    if (uop_cache_.size != 0) time_ += ticks_of(uop_cache_.switch_cycles);
    predecoded_ = time_;
  }
  decoding_ = timed.decoding;
  decoded_instructions_ += timed.instructions;
  fetch_lines(timed);
}

void FrontEnd::fetch_lines(const TimedBlock& timed) {
  const Ticks translated = time_ + tlb_.delay(timed.first_line);
  if (timed.first_line_place == nullptr) {
    timed.first_line_place = timed.last_line_place = l1i_.any_place();
  }
  Ticks arrival = l1i_.access(timed.first_line, translated, timed.first_line_place);
  if (timed.last_line == timed.first_line) timed.last_line_place = timed.first_line_place;
  for (u32 line = timed.first_line; line != timed.last_line;) {
    arrival = std::max(arrival, l1i_.access(++line, translated, timed.last_line_place));
  }
  // Timing code can follow only two lines.
  if (timed.last_line - timed.first_line > 1) timed.last_line_place = timed.first_line_place;
  if (arrival > time_) predecoded_ = time_ = arrival;
}

// It delivers microcode for most of the wait, and only then can run ahead.
void FrontEnd::resume(Ticks time) {
  constexpr Ticks kMostLead = 15 * kCycle;
  drop_work_after(time);
  time_ = std::max(time_, time - kMostLead);
}

void FrontEnd::drop_work_after(Ticks time) {
  for (Ticks* own : {&time_, &last_taken_, &predecoded_}) *own = std::min(*own, time);
}

void FrontEnd::move_epoch(Ticks by) {
  for (Ticks* time : {&time_, &last_taken_, &predecoded_}) core::move_epoch(*time, by);
  queue_.move_epoch(by);
  l1i_.move_epoch(by);
}

void FrontEnd::add_to(Statistics& statistics) const {
  statistics.l1i_misses = l1i_.fills();
  statistics.itlb_misses = tlb_.misses();
  statistics.decoded_instructions = decoded_instructions_;
}

void FrontEnd::reset_statistics() {
  l1i_.reset_statistics();
  tlb_.reset_statistics();
  decoded_instructions_ = 0;
}

}  // namespace lbrsim::core
