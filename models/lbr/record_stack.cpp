#include "models/lbr/record_stack.hpp"

#include <algorithm>
#include <utility>

#include "common/cycle_field.hpp"
#include "common/sift.hpp"

namespace lbrsim::lbr {
namespace {

namespace info = msr::lbr_info;
namespace tags = msr::lbr_tags;

constexpr info::Type type_of(BranchKind kind) {
  switch (kind) {
    case BranchKind::conditional: return info::kConditional;
    case BranchKind::jump: return info::kJump;
    case BranchKind::indirect_jump: return info::kIndirectJump;
    case BranchKind::call:
    case BranchKind::zero_length_call: return info::kCall;
    case BranchKind::indirect_call: return info::kIndirectCall;
    case BranchKind::ret: return info::kReturn;
    default: return info::kOther;
  }
}

constexpr auto kInfoByKind = [] {
  std::array<u64, static_cast<std::size_t>(BranchKind::nmi) + 1> table{};
  for (std::size_t kind = 0; kind < table.size(); ++kind) {
    table[kind] = type_of(static_cast<BranchKind>(kind)) << info::kTypeShift | info::kCyclesValid |
                  bit(Record::kValidBit) | kind << Record::kKindShift;
  }
  return table;
}();

Record capture(const RetiredBranch& branch, const Filter& filter, u64 last_update) {
  return {.from = filter.visible_source(branch),
          .to = branch.to,
          .info = kInfoByKind[static_cast<std::size_t>(branch.kind)] |
                  info::kMispredicted * branch.mispredicted |
                  std::min(branch.cycle - last_update, info::kCycles),
          .cycle = branch.cycle,
          .instructions = branch.instructions};
}

constexpr bool is_direct(BranchKind kind) {
  return kind == BranchKind::conditional || kind == BranchKind::jump || kind == BranchKind::call ||
         kind == BranchKind::zero_length_call;
}

// From the branch before, up to and including this one.
u64 events_up_to(const RetiredBranch& branch, const RetiredBranch& before, Event event) {
  switch (event) {
    case Event::cycles: return branch.cycle - before.cycle;
    case Event::instructions: return branch.instructions - before.instructions;
    case Event::branches: return is_instruction(branch.kind);
    case Event::branch_misses: return branch.mispredicted;
    case Event::taken_branches: return branch.taken && !is_far(branch.kind);
    case Event::zero_length_calls: return branch.kind == BranchKind::zero_length_call;
  }
  return 0;
}

}  // namespace

u64 RecordStack::record(std::span<const RetiredBranch> branches, const Filter& filter) {
  if (filter.follows_calls()) return record_calls(branches, filter);
  return options_.has_plain_entries() ? record_history(branches, filter)
                                      : record_with_options(branches, filter);
}

// The hot path. Whether a branch was taken is as hard for the host to predict as it was for the
// guest.
u64 RecordStack::record_history(std::span<const RetiredBranch> branches, const Filter& filter) {
  // Locals, since a store to a record could be a store to a member for all the compiler knows.
  const std::span<Record> slots = slots_;
  u32 top = top_;
  u64 last_update = last_update_, pushed = 0;
  for (std::size_t first = 0; first < branches.size(); first += kMostSifted) {
    const RetiredBranch* const part = &branches[first];
    const auto is_kept = [&](std::size_t index) { return filter.keeps(part[index]); };
    sift(std::min(branches.size() - first, kMostSifted), is_kept, [&](unsigned index) {
      top = top + 1 == slots.size() ? 0 : top + 1;
      slots[top] = capture(part[index], filter, last_update);
      last_update = part[index].cycle;
      ++pushed;
    });
  }
  top_ = top;
  last_update_ = last_update;
  count_ += pushed;
  return pushed;
}

[[gnu::flatten]] u64 RecordStack::record_calls(std::span<const RetiredBranch> branches,
                                               const Filter& filter) {
  u64 pushed = 0;
  for (const RetiredBranch& branch : branches) {
    if (!filter.keeps(branch)) continue;
    if (branch.kind == BranchKind::ret) {
      pop_frame();
    } else {
      push_frame(capture_with_options(branch, filter));
      ++pushed;
    }
    last_update_ = branch.cycle;
  }
  return pushed;
}

u64 RecordStack::record_with_options(std::span<const RetiredBranch> branches,
                                     const Filter& filter) {
  const u64 count_before = count_;
  for (const RetiredBranch& branch : branches) {
    if (options_.branch_counters != 0) count_logged_events(branch);
    RetiredBranch offered = branch;
    offered.taken |= options_.not_taken;
    if (!filter.keeps(offered)) continue;
    Record record = capture_with_options(branch, filter);
    last_update_ = branch.cycle;
    if (options_.direct_targets || is_direct(branch.kind)) {
      if (!merge_repeat(record)) push(record);
      continue;
    }
    push(record);
    record.from = std::exchange(record.to, 0);
    record.info = bit(Record::kValidBit) | tags::kIsTarget >> Record::kTagsBelow;
    push(record);
  }
  return count_ - count_before;
}

Record RecordStack::capture_with_options(const RetiredBranch& branch, const Filter& filter) {
  Record record = capture(branch, filter, last_update_);
  if (options_.has_plain_entries()) return record;
  record.info = (record.info & ~info::kCycles) |
                encode_cycles(branch.cycle - last_update_, options_) |
                (branch.taken ? 0 : tags::kNotTaken >> Record::kTagsBelow);
  for (u32 counter = 0; counter < options_.branch_counters; ++counter) {
    const u64 count = std::exchange(logged_counts_[counter], 0);
    record.info |= std::min(count, low_bits(kBranchCounterBits))
                   << (info::kCountersShift + kBranchCounterBits * counter);
  }
  return record;
}

void RecordStack::count_logged_events(const RetiredBranch& branch) {
  for (u32 counter = 0; counter < options_.branch_counters; ++counter) {
    const auto [event, user, kernel] = logged_[counter];
    if (branch.from_user ? user : kernel) {
      logged_counts_[counter] += events_up_to(branch, last_branch_, event);
    }
  }
  last_branch_ = branch;
}

// The entry then has the cycles of all its branches, and is mispredicted if any was.
bool RecordStack::merge_repeat(const Record& record) {
  Record& newest = slots_[top_];
  const bool is_same = newest.from == record.from &&
                       (newest.to == record.to || !options_.direct_targets) &&
                       (newest.tags() & (tags::kNotTaken | tags::kIsTarget)) == record.tags();
  if (!is_same || newest.repeats() == low_bits(options_.repeat_bits)) return false;
  const u64 cycles = decode_cycles(newest.info & info::kCycles, options_) +
                     decode_cycles(record.info & info::kCycles, options_);
  newest.info += bit(tags::kRepeatsShift - Record::kTagsBelow);
  newest.info = (newest.info & ~info::kCycles) | (record.info & info::kMispredicted) |
                encode_cycles(cycles, options_);
  newest.cycle = record.cycle;
  newest.instructions = record.instructions;
  return true;
}

u32 RecordStack::unbroken_records() {
  u32 count = 0;
  while (count < depth() && by_age(count).from != 0) ++count;
  return missing_frames_ != 0 ? count - std::min<u32>(count, options_.pinned_frames) : count;
}

void RecordStack::duplicate_top() {
  if (slots_[top_].from != 0) push(slots_[top_]);
}

void RecordStack::reset(u32 depth) {
  slots_.assign(depth, {});
  missing_frames_ = 0;
  set_tos(0);
}

void RecordStack::clear() {
  std::ranges::fill(slots_, Record{});
  missing_frames_ = 0;
}

void RecordStack::set_tos(u64 tos) {
  count_ = tos;
  top_ = static_cast<u32>(tos % depth());
}

void RecordStack::push(const Record& record) {
  top_ = top_ + 1 == depth() ? 0 : top_ + 1;
  ++count_;
  slots_[top_] = record;
}

// A full stack gives up its oldest frame that is not pinned.
void RecordStack::push_frame(const Record& record) {
  const u32 pinned = std::min<u32>(options_.pinned_frames, depth() - 1);
  if (pinned != 0 && by_age(depth() - 1).from != 0) {
    for (u32 age = depth() - 1 - pinned; age < depth() - 1; ++age) by_age(age) = by_age(age + 1);
    missing_frames_ = (missing_frames_ + 1) & low_bits(msr::kMissingFramesBits);
  }
  push(record);
}

void RecordStack::pop_frame() {
  if (missing_frames_ != 0 &&
      by_age(std::min<u32>(options_.pinned_frames, depth() - 1)).from == 0) {
    --missing_frames_;
    return;
  }
  slots_[top_] = {};
  top_ = (top_ == 0 ? depth() : top_) - 1;
  --count_;
}

}  // namespace lbrsim::lbr
