// Takes the legs that translated code has run through the predictor and the pipeline, and keeps
// their branches' times for the observers. A leg that runs often gets timing code of its own.
//
// The code runs ahead, and may have passed the end of the core's window. Timing never does: it
// stops with the instruction that reaches the end, and the rest of the run must be taken back.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "common/legs.hpp"
#include "isa/cpu.hpp"
#include "models/core/queue.hpp"

namespace lbrsim {
class BranchPredictor;
}

namespace lbrsim::isa::translator {
class Translator;
struct Unit;
}  // namespace lbrsim::isa::translator

namespace lbrsim::core {

class Pipeline;
class TimingWriter;
struct Segment;

class LegTimer {
 public:
  using Translator = isa::translator::Translator;

  LegTimer(Pipeline& pipeline, u64 hot_runs);
  ~LegTimer();

  // The run's window ends at that cycle.
  void begin_run(const Translator& translator, BranchPredictor& predictor, u64 end);
  // These two take all the run's legs so far. This tells whether the unit would surely end in time.
  bool admits(std::span<const LegId> ids, const isa::translator::Unit& unit);
  void catch_up(std::span<const LegId> ids);

  std::size_t timed_legs() const { return timed_legs_; }
  // If time has run out, how many instructions of the next leg were timed; otherwise 0.
  unsigned timed_beyond() const { return timed_beyond_; }

  // Gives the timed legs their times and surprises. The core's clock is `ahead` of the pipeline's.
  void describe(Legs& legs, u64 ahead) const;

 private:
  friend class TimingWriter;

  // Three sums in one word, so that one addition adds a leg to them and one test checks them.
  struct Cost {
    static constexpr unsigned kSegmentsAt = 24, kCyclesAt = 40;
    static constexpr u64 kMostCycles = bit(22), kMostRenameTime = low_bits(kSegmentsAt - 1);
    static constexpr u64 kSigns = bit(kSegmentsAt - 1) | bit(kCyclesAt - 1) | bit(63);
    // For a leg without code, which thus never fits.
    static constexpr u64 kUnknown = (kMostCycles + 1) << kCyclesAt;

    static u64 of(u64 most_cycles, u64 segments, u64 rename_time) {
      return most_cycles << kCyclesAt | segments << kSegmentsAt | rename_time;
    }
  };

  struct Listed {
    const u8* start = nullptr;
    const Segment* first_segment = nullptr;
  };

  struct alignas(32) Code : Listed {
    u64 cost = Cost::kUnknown;
  };

  static constexpr u32 kMostInRun = isa::translator::State::kMostTimed;

  u32 branch_count() const { return static_cast<u32>(next_stamp_ - stamps_.data()); }
  void learn_of_new_legs();
  void predict(std::span<const LegId> ids, std::vector<Surprise>& surprises);
  std::size_t time_by_code(std::span<const LegId> ids);
  void prefetch_parts(std::span<const LegId> ids) const;
  bool time_by_blocks(LegId id);
  void write_code(LegId id, std::span<isa::Block* const> blocks);
  void meet_surprise();

  // How far the run has been timed. The timing code moves these too.
  const Listed* next_code_ = nullptr;
  const u64* next_uses_ = nullptr;
  Stamp* next_stamp_ = nullptr;
  const Stamp* surprise_ends_at_ = nullptr;  // Where `next_stamp_` is after the next surprise.
  const Surprise* next_surprise_ = nullptr;

  // What the timing code keeps outside its registers.
  u64 host_stack_ = 0;
  Ticks renamed_ = 0;  // These two are of the segment in flight.
  Ticks issued_ = 0;
  Ticks front_end_wait_ = 0;
  std::array<Ticks, kLanes> backlog_{};
  Ticks end_time_ = 0;  // It leaves before a leg that might not retire by then.

  const Translator* translator_ = nullptr;
  BranchPredictor* predictor_ = nullptr;
  u64 end_ = 0;
  std::size_t timed_legs_ = 0;
  unsigned timed_beyond_ = 0;
  std::size_t bounded_legs_ = 0;
  u64 latest_ = 0;  // The cycle by which those have surely retired.

  Pipeline& pipeline_;
  const u64 hot_runs_;
  std::unique_ptr<TimingWriter> writer_;  // Made when there first are legs.
  u64 edition_ = 0;
  std::vector<Code> code_of_leg_;  // These two are by a leg's number.
  std::vector<u32> runs_of_leg_;
  std::map<std::tuple<u32, std::size_t, bool>, Code> written_;  // By unit, blocks and ending.

  std::vector<Surprise> surprises_, repeated_surprises_;
  std::array<isa::MemoryUse, isa::kMaxBlockInstructions> block_uses_;
  std::array<Listed, Queue::kTakesBetweenRewinds + 2> codes_;
  std::array<Stamp, kMostInRun + 1> stamps_;
};

}  // namespace lbrsim::core
