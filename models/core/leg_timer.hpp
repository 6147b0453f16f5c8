// Takes the legs that translated code has run through the predictor and the pipeline, and keeps
// their branches' times for the observers. A leg that runs often gets timing code of its own.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "common/legs.hpp"
#include "isa/translator/state.hpp"
#include "models/core/ticks.hpp"

namespace lbrsim {
class BranchPredictor;
}

namespace lbrsim::isa::translator {
class Translator;
}

namespace lbrsim::core {

class Pipeline;
class TimingWriter;

class LegTimer {
 public:
  LegTimer(Pipeline& pipeline, u64 hot_runs);
  ~LegTimer();

  // Returns the cycle before which the batch must end.
  u64 begin_batch();
  // For one more run of translated code.
  bool has_room() const {
    return std::max(leg_count_, branch_count()) <= kMostInBatch - kMostInRun;
  }

  // Returns how many branches were mispredicted. `uses` has an element for each instruction.
  u64 add(const Legs& legs, const isa::MemoryUse* uses,
          const isa::translator::Translator& translator, BranchPredictor& predictor);

  // Makes the last legs stand for the whole batch. The core's clock is `ahead` of the pipeline's.
  void describe_batch(Legs& legs, u64 ahead) const;

 private:
  friend class TimingWriter;

  static constexpr u32 kMostInRun = isa::translator::State::kMostTimed;
  static constexpr u32 kMostInBatch = 2 * kMostInRun;

  u32 branch_count() const { return static_cast<u32>(next_stamp_ - stamps_.data()); }
  void forget_code();
  void time_without_code(LegId id, const isa::translator::Translator& translator);
  void meet_surprise();
  void await_surprise();

  // How far the run has been timed. The timing code moves these too.
  const u8* const* next_code_ = nullptr;
  const isa::MemoryUse* next_use_ = nullptr;
  Stamp* next_stamp_ = nullptr;
  const Stamp* surprise_ends_at_ = nullptr;  // Where `next_stamp_` is after the next surprise.
  std::size_t surprises_met_ = 0;

  // What the timing code keeps outside its registers.
  u64 host_stack_ = 0;
  Ticks renamed_ = 0;  // These two are of the segment in flight.
  Ticks issued_ = 0;
  Ticks front_end_wait_ = 0;

  Pipeline& pipeline_;
  const u64 hot_runs_;
  std::unique_ptr<TimingWriter> writer_;  // Made when there first are legs.
  u64 edition_ = 0;
  std::vector<const u8*> code_of_leg_;  // These two are by a leg's number.
  std::vector<u32> runs_of_leg_;
  std::map<std::tuple<u32, std::size_t, bool>, const u8*> written_;  // By unit, blocks and ending.

  u32 leg_count_ = 0;
  std::vector<Surprise> surprises_;
  std::array<const u8*, kMostInRun + 1> codes_;
  std::array<LegId, kMostInBatch> ids_;
  std::array<Stamp, kMostInBatch> stamps_;
};

}  // namespace lbrsim::core
