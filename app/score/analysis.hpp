// Watches a run of the real driver: keeps the truth, times the driver, and scores its samples.
#pragma once

#include <deque>
#include <unordered_map>

#include "app/score/cost_meter.hpp"
#include "app/score/listener.hpp"
#include "app/score/reference.hpp"
#include "app/score/score.hpp"
#include "app/truth/truth.hpp"
#include "models/interfaces/lbr_probe.hpp"

namespace lbrsim::score {

class Analysis final : public Listener, public LbrProbe {
 public:
  Analysis(const Setup& setup, const DriverEntryPoints& driver);

  const truth::Truth& truth() const { return truth_; }
  const Score& score() const { return score_; }

  // Sends the samples there instead of to the score, so that `finish` gives no statistics.
  void divert_samples(SampleSink& sink) { sink_ = &sink; }

  void retire(std::span<const RetiredBranch> branches) override;
  bool retire_legs(const Legs& legs) override;
  bool needs_stack_pointers() const override { return truth_.keeps_stacks(); }
  void record_made(u64 cycle, u64 stall_cycles) override;
  void entry_read(const EntryOrigin& origin) override;
  void entries_recorded(u64 count) override { recorded_ += count; }
  void history_marked() override { recorded_at_mark_ = recorded_; }
  void switching_to(u64 cycle, TaskId task) override;

  // Each sample, in order, and before the task events that follow it. Returns false for one from
  // the warm-up, which belongs in no output.
  bool add_sample(const perf::Sample& sample, bool is_measuring = true);

  // Forgets all counts so far, but not the tasks and their stacks.
  void start_measuring(u64 cycle) override;

  // Ends the run at `cycle`. The core was halted for `idle_cycles` since measuring began.
  Statistics finish(u64 cycle, u64 idle_cycles);

  // After `finish`.
  const Reference& reference() const { return *reference_; }
  const Cost& cost() const { return cost_; }
  u64 time() const { return time_; }  // As in a Witness.
  // The most entries that a PMI handler left in the LBR.
  u32 handler_entries() const { return handler_entries_; }
  u64 handler_faults() const { return handler_faults_; }
  // Those that the driver worked on, and the PEBS records that the hardware made.
  u64 samples_read() const { return meter_.samples_read(); }
  u64 records_made() const { return records_made_; }

 private:
  // A PMI or a PEBS record, kept until the driver's buffer gives up the sample.
  struct Pmi {
    u64 ended = kNever;
    u32 tid = 0;
    Witness witness;
  };

  Pmi witness_now(u64 cycle) const;
  void follow_kernel_code(const RetiredBranch& branch);
  void witness_thread(u32 tid, Witness& witness) const;
  u64 time_at(u64 cycle) const { return cycle - measuring_since_ - meter_.spent(); }

  Setup setup_;
  truth::Truth truth_;
  std::optional<Reference> reference_;
  Score score_;
  SampleSink* sink_ = &score_;
  CostMeter meter_;
  SampledTime sampled_time_;
  Cost cost_;
  u64 time_ = 0;
  u64 measuring_since_ = 0;

  std::deque<Pmi> pmis_;
  std::deque<Pmi> records_;
  Witness* reader_ = nullptr;  // Where the entries go that are read now, if to a sample.
  bool in_interrupt_ = false;
  RetiredBranch last_branch_{};
  u64 records_made_ = 0;
  TaskId task_ = kIdleTask;
  u64 recorded_ = 0;  // By the current thread, and by the others.
  std::unordered_map<u32, u64> recorded_by_others_;
  // A slice begins at the driver's last mark. Unlike its return, that always ends a batch.
  u64 recorded_at_mark_ = 0;
  u64 recorded_before_slice_ = 0;
  u32 handler_entries_ = 0;
  u64 handler_faults_ = 0;
};

}  // namespace lbrsim::score
