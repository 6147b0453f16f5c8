// Takes the samples that the driver would take of one design, without any cost to the run. It is
// made of the hardware's record buffer, filter and formats, and the driver's periods and filter.
#pragma once

#include <deque>

#include "app/score/evidence.hpp"
#include "app/shadow/buffer.hpp"
#include "app/shadow/prices.hpp"
#include "app/truth/truth.hpp"
#include "models/driver/period.hpp"

namespace lbrsim::shadow {

// By location, the kind of each branch that ran.
using BranchKinds = std::unordered_map<u64, BranchKind>;

// The run, at the moment of an overflow.
struct Moment {
  const truth::Truth& tasks;
  const BranchKinds& kinds;
  u64 cycle;
  u64 time;  // Since measuring began.
  u64 switched_in;
  u64 last_exec;  // Of the current thread.
  bool in_kernel;
};

class Shadow {
 public:
  // The first repetition has the phase of the request's seed, and each other a phase of its own.
  // Without a sink, it only counts its work.
  Shadow(const Design& design, u32 handler_entries, u32 repetitions, score::SampleSink* sink);

  const Design& design() const { return design_; }
  u32 repetitions() const { return static_cast<u32>(repetitions_.size()); }
  driver::Periods& periods(u32 repetition) { return repetitions_[repetition].periods; }

  // Both need a buffer that has caught up. The first is for a design that samples late.
  void overflow(Buffer& buffer, u32 repetition);
  bool has_captured(Buffer& buffer, u32 repetition);
  void note_overrun() { has_overruns_ = true; }
  bool has_overruns() const { return has_overruns_; }

  // The buffer must have caught up. A sample of the warm-up only leaves its traces in the LBR.
  void sample(Buffer& buffer, u32 repetition, u64 period, const Moment& moment, bool measuring);
  void count_switch(const Switch& change, u64 cycle, u32 entries_out, u32 entries_in);
  void start_measuring();
  // In place of a run: counts the work of one interrupt whose samples find the LBR full.
  const Shadow& assume_full_sample();

  const SampleWork& sample_work() const { return sample_work_; }  // Of all repetitions.
  const SwitchWork& switch_work() const { return switch_work_; }  // Of one.

 private:
  struct alignas(64) Repetition {
    driver::Periods periods;
    HandlerEntries* handler = nullptr;  // In the ring of this slice.
    u64 slice = kNever;
  };

  HandlerEntries& handler_of(Buffer& buffer, u32 repetition);
  void read_call_stack(Buffer& buffer);
  u64 count_repeats() const;
  u32 read_history(Buffer& buffer, const HandlerEntries& handler, const Moment& moment);
  void leave_entries(HandlerEntries& handler, const Buffer::Ring& ring, bool in_kernel) const;
  void deliver(Buffer& buffer, perf::SampleHeader header, u32 repetition, const Moment& moment);
  u32 class_of(const lbr::Record& record, u64 source, const perf::SampleHeader& header,
               const Moment& moment);

  Design design_;
  lbr::RecordFormat format_;
  u32 handler_entries_;
  std::vector<Repetition> repetitions_;
  score::SampleSink* sink_;

  SampleWork sample_work_;
  SwitchWork switch_work_;
  std::deque<u64> pmis_due_;
  bool has_overruns_ = false;

  std::vector<lbr::Record> records_;  // Newest first.
  std::vector<perf::BranchEntry> entries_;
  std::vector<u32> classes_;
  score::Witness witness_;
};

}  // namespace lbrsim::shadow
