#include "app/shadow/shadow.hpp"

#include <utility>

#include "app/shadow/repetitions.hpp"
#include "models/driver/entries.hpp"

namespace lbrsim::shadow {
namespace {

namespace classes = driver::branch_class;

// Stands for each branch of the handler. The filters drop it for its source.
constexpr lbr::Record kHandlerRecord{.from = ~u64{0}, .to = ~u64{0}};

// What the driver finds by decoding a branch of this kind.
u32 class_of_kind(BranchKind kind) {
  switch (kind) {
    case BranchKind::none: return classes::kNone;
    case BranchKind::conditional: return classes::kConditional;
    case BranchKind::jump: return classes::kJump;
    case BranchKind::indirect_jump: return classes::kIndirectJump;
    case BranchKind::call: return classes::kCall;
    case BranchKind::zero_length_call: return classes::kZeroLengthCall;
    case BranchKind::indirect_call: return classes::kIndirectCall;
    case BranchKind::ret: return classes::kReturn;
    case BranchKind::syscall: return classes::kSyscall;
    case BranchKind::sysret: return classes::kSysret;
    case BranchKind::software_interrupt: return classes::kSoftwareInterrupt;
    case BranchKind::iret: return classes::kIret;
    default: return classes::kInterrupt;
  }
}

}  // namespace

Shadow::Shadow(const Design& design, u32 handler_entries, u32 repetitions, score::SampleSink* sink)
    : design_(design),
      format_(lbr::record_format(design.lbr.format, design.lbr.options)),
      handler_entries_(handler_entries),
      sink_(sink) {
  perf::SamplingRequest request = design.request;
  repetitions_.reserve(repetitions);
  for (u32 repetition = 0; repetition < repetitions; ++repetition) {
    request.seed = seed_of_repetition(design.request.seed, repetition);
    repetitions_.push_back({driver::Periods(request)});
  }
}

HandlerEntries& Shadow::handler_of(Buffer& buffer, u32 repetition) {
  Repetition& one = repetitions_[repetition];
  if (std::exchange(one.slice, buffer.slice()) != buffer.slice()) {
    one.handler = &buffer.ring().handler_entries[&one];
    one.handler->in_slice = one.handler->samples_in_slice = 0;
    if (design_.retention() == truth::Retention::emptied) one.handler->visits.clear();
  }
  return *one.handler;
}

void Shadow::overflow(Buffer& buffer, u32 repetition) {
  if (!design_.lbr.options.is_forward()) return;
  handler_of(buffer, repetition).emptied_after = buffer.ring().made;
}

bool Shadow::has_captured(Buffer& buffer, u32 repetition) {
  return buffer.ring().made - handler_of(buffer, repetition).emptied_after >= design_.lbr.depth;
}

void Shadow::sample(Buffer& buffer, u32 repetition, u64 period, const Moment& moment,
                    bool measuring) {
  u32 most_entries = design_.lbr.depth;
  bool interrupts = true;
  records_.clear();
  witness_.recorded = buffer.made_by_thread();
  witness_.recorded_in_slice = buffer.made_in_slice();
  if (design_.follows_calls()) {
    read_call_stack(buffer);
  } else {
    HandlerEntries& handler = handler_of(buffer, repetition);
    witness_.recorded += handler.in_slice;
    witness_.recorded_in_slice += handler.in_slice;
    most_entries = read_history(buffer, handler, moment);
    if (design_.lbr.options.clear_after_sample) {
      handler.visits.clear();
      handler.emptied_after = buffer.ring().made;
    }
    interrupts = ++handler.samples_in_slice % design_.plan.batch == 0;
    if (interrupts) leave_entries(handler, buffer.ring(), moment.in_kernel);
  }
  if (!measuring) return;

  sample_work_.add(design_, static_cast<u32>(records_.size()), most_entries);
  sample_work_.interrupts += interrupts;
  if (design_.lbr.options.repeat_bits != 0) sample_work_.repeats += count_repeats();
  if (design_.follows_calls()) records_.resize(buffer.ring().stack.unbroken_records());
  while (!pmis_due_.empty() && pmis_due_.front() <= moment.cycle) pmis_due_.pop_front();
  pmis_due_.push_back(moment.cycle + design_.skid);
  if (sink_ == nullptr) return;
  const TaskId task = moment.tasks.current_task();
  deliver(buffer, {.pid = task.pid, .tid = task.tid, .cycle = moment.cycle, .period = period},
          repetition, moment);
}

void Shadow::read_call_stack(Buffer& buffer) {
  const u32 count = design_.plan.read_out == perf::ReadOut::pebs
                        ? buffer.ring().stack.unbroken_records()
                        : buffer.entries_in_use(design_.lbr.depth);
  for (u32 age = 0; age < count; ++age) records_.push_back(buffer.ring().stack.by_age(age));
}

u64 Shadow::count_repeats() const {
  u64 repeats = 0;
  for (const lbr::Record& record : records_) repeats += record.repeats();
  return std::min<u64>(repeats, kMaxLbrDepth - records_.size());
}

// Returns how many entries the driver would read if none were empty.
u32 Shadow::read_history(Buffer& buffer, const HandlerEntries& handler, const Moment& moment) {
  Buffer::Ring& ring = buffer.ring();
  const u32 most = design_.marks_tos() ? driver::entries_between(0, witness_.recorded_in_slice,
                                                                 low_bits(design_.lbr.tos_width()),
                                                                 design_.lbr.depth)
                                       : design_.lbr.depth;
  const bool is_cut = design_.retention() == truth::Retention::emptied;
  const u64 oldest =
      std::max(is_cut ? ring.made - buffer.made_in_slice() : 0, handler.emptied_after);

  auto visit = handler.visits.rbegin();
  for (u64 unread = ring.made; records_.size() < most;) {
    if (visit != handler.visits.rend() && visit->after == unread) {
      lbr::Record record = kHandlerRecord;
      record.cycle = moment.cycle;
      records_.resize(std::min<std::size_t>(records_.size() + visit++->entries, most), record);
      continue;
    }
    if (unread == oldest) break;
    lbr::Record& record = records_.emplace_back(ring.stack.by_age(ring.made - unread));
    if (unread-- <= ring.restored) {
      record.cycle = moment.switched_in;
      record.instructions = 0;
    }
  }
  return most;
}

// A handler that returns to the kernel leaves nothing in an LBR that records only user mode.
void Shadow::leave_entries(HandlerEntries& handler, const Buffer::Ring& ring,
                           bool in_kernel) const {
  if (handler_entries_ == 0 || design_.lbr.options.is_forward() ||
      (in_kernel && !design_.records_kernel())) {
    return;
  }
  const auto first_held = std::ranges::find_if(handler.visits, [&](const auto& visit) {
    const auto later_visits = static_cast<u64>(&handler.visits.back() - &visit);
    return ring.made - visit.after + later_visits < design_.lbr.depth;
  });
  handler.visits.erase(handler.visits.begin(), first_held);
  handler.visits.push_back({ring.made, handler_entries_});
  handler.in_slice += handler_entries_;
}

void Shadow::deliver(Buffer& buffer, perf::SampleHeader header, u32 repetition,
                     const Moment& moment) {
  const driver::Plan& plan = design_.plan;
  const std::size_t count = records_.size();
  entries_.resize(plan.most_entries());
  classes_.resize(count);
  witness_.reads.resize(count);
  for (std::size_t index = 0; index < count; ++index) {
    const lbr::Record& record = records_[index];
    entries_[index] = driver::decode_entry(
        plan, {format_.from.read(record), format_.to.read(record), format_.info.read(record)});
    classes_[index] = class_of(record, entries_[index].from, header, moment);
    witness_.reads[index] = record.origin();
  }
  if (!plan.lbr.options.direct_targets) {
    driver::complete_targets(entries_.data(), count, [&](u32 index) {
      return classes_[index] != classes::kNone ? records_[index].to : 0;
    });
  }
  header.entry_count =
      plan.runs_software_filter
          ? driver::filter_classified(entries_.data(), count, plan.software_filter, classes_.data())
          : driver::drop_other_rings(entries_.data(), count, plan.software_filter);
  if (plan.lbr.options.repeat_bits != 0) {
    header.entry_count = driver::expand_repeats(entries_.data(), header.entry_count);
  }
  const u64 tos = has_tos(design_.lbr.format) ? buffer.ring().stack.tos() : 0;
  header.hardware_index = plan.hardware_index(tos % design_.lbr.depth);

  const truth::Thread& thread = moment.tasks.current();
  if (design_.follows_calls()) thread.stack().take_snapshot(design_.lbr.depth, witness_.stack);
  witness_.time = moment.time;
  sink_->add({header, std::span(entries_).first(header.entry_count)},
             {witness_, moment.tasks.schedule(), thread.process().space(), repetition});
}

// The driver decodes what the current program has at the source as the entry shows it, whoever made
// the entry and whatever the format left of the address.
u32 Shadow::class_of(const lbr::Record& record, u64 source, const perf::SampleHeader& header,
                     const Moment& moment) {
  BranchKind kind = record.kind();
  const bool is_foreign =
      record.cycle < moment.switched_in && !moment.tasks.schedule().is_own(record.cycle, header);
  if ((is_foreign || source != record.from || record.cycle < moment.last_exec) &&
      !is_kernel_address(source)) {
    const u64 location = moment.tasks.current().process().space().locate(source);
    // Right after an exec nothing of the new program is in memory, but a call stack stays longer.
    const bool is_early =
        !is_foreign && record.cycle < moment.last_exec && !design_.follows_calls();
    const bool is_absent = location == source || is_early;
    const auto ran = moment.kinds.find(location);
    kind = is_absent || ran == moment.kinds.end() ? BranchKind::none : ran->second;
    sample_work_.faults += is_absent && design_.plan.decodes_sources();
  }
  const u32 ring = is_kernel_address(record.to) ? classes::kKernel : classes::kUser;
  return kind == BranchKind::none ? classes::kNone : class_of_kind(kind) | ring;
}

void Shadow::count_switch(const Switch& change, u64 cycle, u32 entries_out, u32 entries_in) {
  switch_work_.add(design_, change, entries_out, entries_in);
  for (const u64 due : pmis_due_) sample_work_.waits += due - std::min(due, cycle);
  pmis_due_.clear();
}

void Shadow::start_measuring() { switch_work_ = {}; }

const Shadow& Shadow::assume_full_sample() {
  for (u32 sample = 0; sample < design_.plan.batch; ++sample) {
    sample_work_.add(design_, design_.lbr.depth, design_.lbr.depth);
  }
  ++sample_work_.interrupts;
  return *this;
}

}  // namespace lbrsim::shadow
