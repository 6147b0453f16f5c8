#include "app/score/analysis.hpp"

#include <utility>

namespace lbrsim::score {
namespace {

truth::Questions questions_of(const Setup& setup) {
  truth::Questions questions;
  setup.add_questions(questions);
  return questions;
}

}  // namespace

Analysis::Analysis(const Setup& setup, const DriverEntryPoints& driver)
    : setup_(setup), truth_(questions_of(setup)), score_(setup), meter_(driver) {
  relay_to(truth_);
}

void Analysis::retire(std::span<const RetiredBranch> branches) {
  if (branches.empty()) return;
  last_branch_ = branches.back();
  while (!branches.empty()) {
    const RetiredBranch& first = branches.front();
    if (first.from_user && !is_far(first.kind)) {
      branches = branches.subspan(truth_.follow_some(branches));
    } else {
      follow_kernel_code(first);
      branches = branches.subspan(1);
    }
  }
  reader_ = in_interrupt_ ? &pmis_.back().witness : nullptr;
}

bool Analysis::retire_legs(const Legs& legs) {
  last_branch_ = {.instructions = legs.instructions_after, .to_user = legs.user};
  if (legs.user) return truth_.follow(legs);
  const bool skips_kernel = !setup_.request.enabled && !setup_.filter().kernel();
  const bool counts_edges = truth_.keeps_kernel_edges() && !in_interrupt_ && !skips_kernel;
  // Of a handler's branches the details need only the last, which is a far one.
  if (counts_edges || (truth_.details() != nullptr && !in_interrupt_)) return false;
  // The truth passes over these, and the meter goes by taken branches alone.
  legs.for_each([&](const Leg& leg, u64 instructions, u32 branches) {
    if (meter_.passes(leg.taken, leg.to)) return;
    RetiredBranch branch;
    legs.write_taken_branch(leg, instructions, branches, branch);
    if (meter_.follow(branch) == CostMeter::Moment::switched_in) {
      recorded_before_slice_ = recorded_at_mark_;
    }
  });
  return true;
}

void Analysis::follow_kernel_code(const RetiredBranch& branch) {
  const CostMeter::Moment moment = meter_.follow(branch);
  switch (moment) {
    case CostMeter::Moment::pmi_began:
      if (!setup_.request.enabled) pmis_.clear();  // They are those of a guest's own perf.
      pmis_.push_back(witness_now(branch.cycle));
      in_interrupt_ = true;
      break;
    case CostMeter::Moment::pmi_ended:
      if (!std::exchange(in_interrupt_, false)) break;
      pmis_.back().ended = branch.cycle;
      handler_entries_ = std::max<u32>(handler_entries_, recorded_ - pmis_.back().witness.recorded);
      break;
    case CostMeter::Moment::switched_in: recorded_before_slice_ = recorded_at_mark_; break;
    case CostMeter::Moment::drain_began:
    case CostMeter::Moment::other: break;
  }
  handler_faults_ += meter_.in_pmi() && branch.kind == BranchKind::exception;
  if (meter_.in_pmi() || moment == CostMeter::Moment::pmi_ended) return truth_.pass_over(branch);
  truth_.follow({&branch, 1});
}

Analysis::Pmi Analysis::witness_now(u64 cycle) const {
  Pmi pmi{.tid = task_.tid, .witness{.time = time_at(cycle)}};
  witness_thread(task_.tid, pmi.witness);
  return pmi;
}

void Analysis::witness_thread(u32 tid, Witness& witness) const {
  const bool is_current = tid == task_.tid;
  witness.recorded = is_current ? recorded_ : recorded_by_others_.at(tid);
  witness.recorded_in_slice = is_current ? recorded_ - recorded_before_slice_ : 0;
  truth_.thread(tid).stack().take_snapshot(setup_.lbr_depth, witness.stack);
}

// To the truth, the stall is like a PMI that runs no instructions.
void Analysis::record_made(u64 cycle, u64 stall_cycles) {
  if (!setup_.request.enabled) records_.clear();
  Pmi& record = records_.emplace_back(witness_now(cycle));
  record.ended = cycle;
  reader_ = &record.witness;
  ++records_made_;
  meter_.add_assist(stall_cycles);
  if (meter_.in_pmi() || stall_cycles == 0) return;
  RetiredBranch moment{.cycle = cycle,
                       .instructions = last_branch_.instructions,
                       .kind = BranchKind::nmi,
                       .from_user = last_branch_.to_user};
  truth_.pass_over(moment);
  moment.cycle += stall_cycles;
  moment.from_user = false;
  truth_.pass_over(moment);
}

void Analysis::entry_read(const EntryOrigin& origin) {
  if (reader_ != nullptr && origin.from != 0) reader_->reads.push_back(origin);
}

void Analysis::switching_to(u64 cycle, TaskId task) {
  TaskRelay::switching_to(cycle, task);
  sampled_time_.switch_to(time_at(cycle), truth_.current().sampled());
  recorded_by_others_[std::exchange(task_, task).tid] = recorded_;
  recorded_ = recorded_at_mark_ = recorded_before_slice_ = recorded_by_others_[task.tid];
}

bool Analysis::add_sample(const perf::Sample& sample, bool is_measuring) {
  while (!pmis_.empty() && pmis_.front().ended < sample.header.cycle) pmis_.pop_front();
  while (!records_.empty() && records_.front().ended < sample.header.cycle) records_.pop_front();
  if (!is_measuring || sample.header.cycle < measuring_since_) return false;
  if (sample.header.event != 0) {
    ++cost_.other_samples;
    cost_.other_bytes += sample.header.sample_bytes();
    return true;
  }
  cost_.other_bytes += sample.call_chain.size_bytes();
  const bool has_record = !records_.empty() && records_.front().ended == sample.header.cycle;
  Pmi& pmi = has_record ? records_.front() : pmis_.at(0);
  if (setup_.marked_tos_mask) {
    const u64 since_mark = pmi.witness.recorded_in_slice & *setup_.marked_tos_mask;
    pmi.witness.reads.resize(std::min(pmi.witness.reads.size(), since_mark));
  }
  // A PMI early in a switch samples the old thread, which has not run since.
  if (pmi.tid != sample.header.tid) witness_thread(sample.header.tid, pmi.witness);
  const truth::Thread& thread = truth_.thread(sample.header.tid);
  sink_->add(sample, {pmi.witness, truth_.schedule(), thread.process().space()});
  return true;
}

void Analysis::start_measuring(u64 cycle) {
  truth_.start_measuring();
  score_ = Score(setup_);
  meter_.restart(cycle);
  measuring_since_ = cycle;
  sampled_time_.restart(0);
  handler_faults_ = records_made_ = 0;
}

Statistics Analysis::finish(u64 cycle, u64 idle_cycles) {
  truth_.finish();
  time_ = time_at(cycle);
  const bool samples_idle_task = setup_.request.scope == perf::Scope::cpu;
  cost_ = {.driver = meter_.cycles(),
           .work = sampled_time_.until(time_) - (samples_idle_task ? idle_cycles : 0),
           .switches = sampled_time_.switches(),
           .other_samples = cost_.other_samples,
           .other_bytes = cost_.other_bytes};
  if (sink_ != &score_) return {};
  return score_.statistics(reference_.emplace(truth_, setup_.filter()), cost_);
}

}  // namespace lbrsim::score
