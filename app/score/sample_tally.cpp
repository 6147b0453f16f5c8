#include "app/score/sample_tally.hpp"

#include <algorithm>

namespace lbrsim::score {
namespace {

using perf::BranchEntry;
using perf::entry_flags::kMispredicted;
using perf::entry_flags::kPredicted;
using truth::Path;

// Not the all-ones that Architectural LBR puts in place of a source it must hide.
bool reveals_kernel(u64 address) { return address >= ~low_bits(47) && address != ~u64{0}; }

// The low half is all that every record format and every faulty driver leaves alone.
bool came_from(const BranchEntry& entry, const EntryOrigin& origin) {
  return static_cast<u32>(entry.to) == static_cast<u32>(origin.to) &&
         (static_cast<u32>(entry.from) == static_cast<u32>(origin.from));
}

bool made_by_hardware(const EntryOrigin& origin) { return origin.instructions != 0; }

bool same_branch(const EntryOrigin& one, const EntryOrigin& other) {
  return made_by_hardware(one) && one.instructions == other.instructions && one.to == other.to;
}

bool closes_loop(const EntryOrigin& origin) {
  const bool jumps = origin.kind == BranchKind::conditional || origin.kind == BranchKind::jump;
  return jumps && origin.to <= origin.from;
}

u32 cycles_of(const BranchEntry& entry) {
  using namespace perf::entry_flags;
  return static_cast<u32>(field(entry.flags, kTypeShift - 1, kCyclesShift));
}

// Like AutoFDO, takes a range that runs backwards or for a megabyte as a gap in the record.
u32 run_between(const BranchEntry& older, const BranchEntry& newer) {
  const u64 bytes = newer.from - older.to;
  return bytes <= bit(20) ? static_cast<u32>(bytes) : Path::kNoRun;
}

}  // namespace

void SampleTally::add(const perf::Sample& sample, const Evidence& evidence, Shown& shown) {
  ++samples_;
  events_ += sample.header.period;
  entries_ += sample.entries.size();
  entries_read_ += evidence.pmi.reads.size();
  add_entries({sample.header, taken_entries(sample.entries)}, evidence, shown);
  if (filter_.call_stack()) {
    stacks_.add(evidence.pmi, sample.entries);
  } else {
    add_losses(sample, evidence);
  }
}

// The measures are about taken branches. The cycles of any other go to the next one that was taken.
std::span<const BranchEntry> SampleTally::taken_entries(std::span<const BranchEntry> entries) {
  using perf::entry_flags::kCyclesShift;
  constexpr u32 kMostCycles = 0xFFFF;
  if (!options_.not_taken) return entries;
  taken_.clear();
  for (const BranchEntry& entry : entries) {
    if ((entry.flags & perf::entry_flags::kNotTaken) == 0) {
      taken_.push_back(entry);
    } else if (!taken_.empty()) {
      const u64 cycles = std::min(cycles_of(entry), kMostCycles - cycles_of(taken_.back()));
      taken_.back().flags += cycles << kCyclesShift;
    }
  }
  return taken_;
}

// Judged on what was read, so that the software filter's toll is not laid on the switch policy.
void SampleTally::add_losses(const perf::Sample& sample, const Evidence& evidence) {
  const Witness& pmi = evidence.pmi;
  const u64 own = std::ranges::count_if(pmi.reads, [&](const EntryOrigin& origin) {
    return evidence.schedule.is_own(origin.cycle, sample.header);
  });
  const auto missing = [&](u64 recorded) {
    return std::max(own, std::min<u64>(recorded, depth_)) - own;
  };
  lost_ += missing(pmi.recorded);
  discarded_ += missing(pmi.recorded_in_slice);
}

void SampleTally::add_entries(const perf::Sample& sample, const Evidence& evidence, Shown& shown) {
  const Witness& pmi = evidence.pmi;
  shown.paths.clear();
  shown.cycles.clear();
  loop_branches_.clear();
  bool has_iteration = false;
  auto unmatched = pmi.reads.begin();
  const EntryOrigin *newest = nullptr, *oldest = nullptr;
  for (std::size_t index = 0; index < sample.entries.size(); ++index) {
    const BranchEntry& entry = sample.entries[index];
    if (entry.from == 0 && entry.to == 0) continue;
    kernel_addresses_ += u64{reveals_kernel(entry.from)} + u64{reveals_kernel(entry.to)};
    saw_prediction_flags_ |= (entry.flags & (kMispredicted | kPredicted)) != 0;

    // In place: a copy would wait for the stores of the single fields.
    Path& path = shown.paths.emplace_back();
    path.from = evidence.space.locate(entry.from);
    path.to = evidence.space.locate(entry.to);
    path.mispredicted = (entry.flags & kMispredicted) != 0;
    if (filter_.every_kind() && index + 1 < sample.entries.size()) {
      path.run = run_between(sample.entries[index + 1], entry);
    }
    // The driver delivers some of what it read, in the same order.
    const bool repeats = (entry.flags & perf::entry_flags::kRepeated) != 0;
    if (repeats && unmatched != pmi.reads.begin()) --unmatched;
    const auto origin = std::find_if(unmatched, pmi.reads.end(), [&](const EntryOrigin& read) {
      return came_from(entry, read);
    });
    if (origin != pmi.reads.end()) {
      unmatched = origin + 1;
      const bool own = evidence.schedule.is_own(origin->cycle, sample.header);
      foreign_ += !own;
      path.spurious = !own || (!repeats && oldest != nullptr && same_branch(*origin, *oldest));
      if (own && made_by_hardware(*origin)) {
        oldest = &*origin;
        if (newest == nullptr) newest = oldest;
      }
      if (!has_iteration && !path.spurious && closes_loop(*origin)) {
        has_iteration = std::ranges::find(loop_branches_, origin->from) != loop_branches_.end();
        loop_branches_.push_back(origin->from);
      }
    }
    shown.cycles.push_back(cycles_of(entry));
  }
  with_iteration_ += has_iteration;
  if (newest != nullptr) {
    ++spans_;
    span_instructions_ += newest->instructions - oldest->instructions;
    span_cycles_ += newest->cycle - oldest->cycle;
  }
}

Statistics SampleTally::statistics(bool timed) const {
  Statistics result;
  SampleStatistics& samples = result.samples;
  samples.count = samples_;
  samples.estimated_events = events_;
  samples.entries = entries_;
  samples.entries_read = entries_read_;
  samples.foreign_entries = foreign_;
  samples.mean_entries = ratio(entries_, samples_);
  if (!filter_.kernel()) samples.kernel_addresses = kernel_addresses_;
  result.cost.sample_bytes = samples_ * sizeof(perf::SampleHeader) + entries_ * sizeof(BranchEntry);

  if (!filter_.call_stack()) {
    if (!options_.starts_afresh()) {
      samples.lost_entries = lost_;
      samples.discarded_entries = discarded_;
    }
    samples.mean_span_instructions = ratio(span_instructions_, spans_);
    samples.with_whole_iteration = ratio(with_iteration_, samples_);
    if (timed) samples.mean_span_cycles = ratio(span_cycles_, spans_);
  } else if (filter_.user()) {
    samples.lost_entries = stacks_.lost_frames();
    samples.mean_useful_entries = ratio(stacks_.right_frames(), samples_);
    result.stacks = stacks_.statistics();
    result.accuracy.complete_stacks = ratio(*result.stacks.complete, samples_);
  }
  return result;
}

}  // namespace lbrsim::score
