// The pipeline is never ticked. Blocks pass through it in program order, after they have been
// executed, and the time at which each passes each stage is calculated from the times of those
// before it. The wrong path is not fetched; it costs the wait for the redirect.
#pragma once

#include "models/core/front_end.hpp"
#include "models/core/instruction_trace.hpp"
#include "models/core/leg_timer.hpp"
#include "models/core/load_store_unit.hpp"
#include "models/core/queue.hpp"
#include "models/core/statistics.hpp"
#include "models/core/warming.hpp"
#include "models/interfaces/prediction.hpp"

namespace lbrsim::core {

// A block that took longer than its bound could run past an overflow or an interrupt, and make
// results depend on the quantum.
[[noreturn, gnu::cold]] void refuse_overrun(const isa::Block& block, u64 cycles);

class Pipeline {
 public:
  static constexpr bool kPredicts = true;

  // A leg gets timing code of its own once it has run `hot_runs` times.
  Pipeline(const Config& config, const isa::Cpu& cpu, u64 hot_runs);

  // The cycle of the last retirement.
  u64 now() const { return epoch_ + cycles_in(retired_); }

  // The most by which fetching, running and steering a plain block can advance now(), whatever came
  // before it. This must be called for every block before it is first fetched.
  u64 most_cycles(isa::Block& block) const {
    if (block.notes == nullptr) [[unlikely]] {
      block.notes = time_block(block, config_, port_groups_, level_);
    }
    return timing_of(block).most_cycles;
  }

  // Starts a block, before or after it is executed.
  void fetch(const isa::Block& block) { fetch(timing_of(block)); }

  // Times a block that has been executed: all of it, or the instructions from `first` up to `last`.
  // `uses` has an element for each of the block's instructions.
  void run(const isa::Block& block, const isa::MemoryUse* uses);
  void run(const isa::Block& block, const isa::MemoryUse* uses, unsigned first, unsigned last);
  // The same up to the instruction that retires at or after `cycle`. Returns how many that makes.
  unsigned run_until(const isa::Block& block, const isa::MemoryUse* uses, u64 cycle);

  // After the block's branch.
  [[gnu::always_inline]] void steer(Prediction prediction, bool taken) {
    if (taken) take_branch();
    if (prediction != Prediction::correct) [[unlikely]] {
      redirect(prediction);
    }
  }

  // For what translated code has run.
  LegTimer& legs() { return legs_; }

  // Instead of run(), for the other kinds of block.
  void run_system(const isa::Block& block, u64 device_cycles);
  void run_repeated(const isa::StringRun& run);

  void take_interrupt() { drain_and_wait(config_.costs.interrupt); }

  // Of the last instruction that was timed alone; nothing if it waits to be fused with the next.
  const std::optional<StageCycles>& last_stages() const { return last_stages_; }

  // For what has run untimed.
  Warming& warming() { return warming_; }

  void add_to(Statistics& statistics) const;
  void reset_statistics();

 private:
  friend class LegTimer;
  friend class TimingWriter;

  // Two registers may have to be joined for an instruction, and a product comes in two halves.
  static constexpr int kMostSegmentsInBlock = 4 * isa::kMaxBlockInstructions;
  static constexpr int kSegmentsBetweenTidyings =
      Queue::kTakesBetweenRewinds - kMostSegmentsInBlock;
  // Past this the epoch moves, which leaves room below -kUnrelated for the longest block.
  static constexpr Ticks kLatestTime = 3 << 28;
  static constexpr Ticks kTimeKept = 1 << 26;

  // A segment that has begun.
  struct Flight {
    Times times;
    Ticks renamed;
    Ticks issued;                   // Later, if its ports have a backlog.
    Ticks *slots, *loads, *stores;  // Its entries in the queues.
  };

  // A block that is being timed an instruction at a time.
  struct Stepping {
    Flight flight;
    Cursor cursor;
    const Step* step;
    const Access* accesses_end;
    Ticks retire_time_left;
    Ticks rename_time_left;
    unsigned lane = 0;  // Zero between segments.
  };

  [[gnu::always_inline]] void tidy_if_due() {
    if (segments_until_tidying_ <= 0 || retired_ >= kLatestTime || stepping_.lane != 0)
        [[unlikely]] {
      tidy();
    }
  }

  [[gnu::always_inline]] void take_branch() {
    front_end_.take_branch(*block_);
    next_branch_retires_ = (retired_ & -kCycle) + taken_retire_gap_;
  }

  [[gnu::always_inline]] void fetch(const TimedBlock& block) {
    tidy_if_due();
    block_ = &block;
    front_end_.fetch(block);
  }

  Ticks refill_time() const { return ticks_of(config_.frontend_stages + config_.schedule_stages); }
  Ticks& lane_time(unsigned lane) { return times_[kValueCount + lane]; }

  Flight begin(Cursor& cursor);
  Times add_rare_work(Cursor& cursor, Times renamed, Times& backlog);
  void access(Cursor& cursor, const isa::MemoryUse* uses, Flight& flight);
  Ticks divide(isa::Division division, Ticks least_end);
  void free_entries(const Flight& flight, Times retired);
  void finish(const Segment& segment, const Flight& flight, Ticks retire_time);
  void run_segments(const isa::MemoryUse* uses);
  void begin_stepping(const isa::Block& block);
  template <bool keeps_stages>
  void step(const isa::MemoryUse* uses);

  void redirect(Prediction prediction);
  void keep_stages(Ticks renamed, Ticks issued, Ticks completed);
  void drain_and_wait(u64 cycles);
  void wait_for_front_end();
  void abandon_segment();
  void tidy();
  u64 total_rename_time() const { return epoch_ * kCycle + renamed_; }

  // When each Value is ready, and then the lanes of the last segment.
  alignas(Times) std::array<Ticks, kValueCount + kLanes> times_{};
  PortBacklog ports_;

  // Times in rename are those at which the micro-op could begin to execute.
  Ticks renamed_ = 0;
  Ticks retired_ = 0;
  Ticks next_branch_retires_ = 0;  // Each taken branch retires in a cycle of its own.
  Ticks scheduler_free_ = 0;
  int segments_until_tidying_ = 0;
  const Ticks taken_retire_gap_;
  const Ticks reuse_delay_;
  const Ticks long_wait_;
  const Ticks time_to_fill_;  // The ROB.
  u64 epoch_ = 0;
  const TimedBlock* block_ = nullptr;
  const Segment* last_segment_ = nullptr;
  Queue reorder_buffer_;
  Queue scheduler_;
  Queue load_queue_;
  Queue store_queue_;
  Statistics::TopDown top_down_;  // In ticks. The back end has the rest.
  u64 counted_from_ = 0;
  u64 guessed_instructions_ = 0;

  const Config config_;
  const isa::Level level_;
  const PortGroups port_groups_;
  Stepping stepping_{};
  std::optional<StageCycles> last_stages_;
  std::unique_ptr<Cache> l3_;
  Cache l2_;
  Tlb shared_tlb_;
  Warming warming_;
  FrontEnd front_end_;
  LoadStoreUnit load_store_;
  LegTimer legs_;
};

}  // namespace lbrsim::core
