// When micro-ops reach rename, from the micro-op cache or from the legacy decoders. Its times are
// those at which a micro-op could begin to execute.
//
// The micro-op cache and the first level of the BTB replace their oldest entries. So each needs
// only a count of what has entered it, and a block knows up to which count it stays.
#pragma once

#include "models/core/queue.hpp"
#include "models/core/timed_block.hpp"
#include "models/core/tlb.hpp"

namespace lbrsim::core {

struct Statistics;

class FrontEnd {
 public:
  FrontEnd(const Config& config, Cache& l2, Tlb& shared_tlb);

  // When it can deliver the next micro-op.
  Ticks time() const { return time_; }

  void fetch(const TimedBlock& timed) {
    if (!is_cached(timed) | decoding_.goes_on) [[unlikely]] {
      fetch_bytes(timed);
    }
  }

  // Rename begins the segment once it is `unstalled` and would not run dry before the end. Returns
  // when that is. All lanes hold the same time.
  [[gnu::always_inline]] Times deliver(const Segment& segment, Times unstalled) {
    const Queue::Taken queued = queue_.take(segment.queued);
    const Times first = later(spread(time_), spread(*queued.last_free));
    const Times last = decoding_.goes_on ? in_all_lanes(decode(segment.passages, first[0]))
                                         : first + spread(segment.delivery_time);
    time_ = last[0];
    const Times renamed = later(unstalled, later(first, last - spread(segment.rename_time)));
    queue_.free(queued.first, renamed);
    return renamed;
  }

  [[gnu::always_inline]] void take_branch(const TimedBlock& timed) {
    Ticks gap = taken_gap_;
    if (btb_fills_ > timed.in_first_btb_until) {
      timed.in_first_btb_until = btb_fills_++ + first_btb_;
      gap += bubble_;
    }
    last_taken_ = time_ = std::max(time_, last_taken_ + gap);
  }

  // Begins afresh, in the micro-op cache if it can.
  void restart(Ticks time) {
    time_ = time;
    last_taken_ = std::min(last_taken_, time);
    decoding_.goes_on = false;
  }

  void rewind() { queue_.rewind(); }
  // After a serialising instruction or event that ends at `time`.
  void resume(Ticks time);
  void drop_work_after(Ticks time);
  void move_epoch(Ticks by);
  void add_to(Statistics& statistics) const;
  void reset_statistics();

 private:
  friend class TimingWriter;

  // What the queue between the predecoder and the decoders holds, as time.
  static constexpr Ticks kPredecodeLead = 3 * kCycle;

  bool is_cached(const TimedBlock& timed) const { return uop_fills_ <= timed.cached_until; }
  void fetch_bytes(const TimedBlock& timed);
  void fetch_lines(const TimedBlock& timed);

  Ticks decode(const Passages& passages, Ticks start) {
    const Passage marking = passages.predecode[states_[0]];
    const Passage decoding = passages.decode[states_[1]];
    states_[0] = marking.state_after;
    states_[1] = decoding.state_after;
    predecoded_ = std::max(predecoded_, start - kPredecodeLead) + ticks_of(marking.cycles);
    return std::max(start + ticks_of(decoding.cycles), predecoded_);
  }

  Ticks time_;
  Ticks last_taken_ = 0;
  Ticks predecoded_ = 0;
  const Ticks taken_gap_;
  const Ticks bubble_;
  Decoding decoding_;           // Of the last block that was decoded.
  std::array<u8, 2> states_{};  // Of the predecoder and the decoders.
  u64 uop_fills_ = 1;
  u64 btb_fills_ = 1;
  const u64 first_btb_;
  const UopCacheConfig uop_cache_;
  u64 decoded_instructions_ = 0;
  Queue queue_;  // Of micro-ops that wait for rename.
  Tlb tlb_;
  Cache l1i_;
};

}  // namespace lbrsim::core
