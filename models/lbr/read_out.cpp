// The LBR in memory: as a group of a PEBS record, and as a state component of XSAVES.
#include <algorithm>

#include "models/lbr/lbr.hpp"

namespace lbrsim::lbr {

using namespace msr::lbr_state;

// Software stops at the first empty entry, so that is where the probe's reads end.
void Lbr::copy_entries(std::span<u64> words, u32 count) {
  const u32 shown = probe.size() != 0 ? stack_.unbroken_records() : 0;
  for (u32 age = 0; age < count; ++age, words = words.subspan(3)) {
    const Record& record = stack_.by_age(age);
    if (age < shown) probe->entry_read(record.origin());
    words[0] = format_.from.read(record);
    words[1] = format_.to.read(record);
    words[2] = format_.info.read(record);
  }
}

// A record cannot tell of missing frames, so it leaves out the pinned ones beyond them.
void Lbr::copy_to_record(std::span<u64> words, u64 cycle, u64 stall_cycles) {
  if (probe.size() != 0) probe->record_made(cycle, stall_cycles);
  const u32 held = stack_.missing_frames() != 0 ? stack_.unbroken_records() : stack_.depth();
  std::ranges::fill(words, 0);
  copy_entries(words, std::min<u32>(held, words.size() / 3));
}

u32 Lbr::state_words() const { return supervisor_states_ != 0 ? words(design_.depth) : 0; }

u32 Lbr::save_state(std::span<u64> state) {
  state = state.first(words(stack_.depth()));
  std::ranges::fill(state, 0);
  state[kControl] = control();
  state[kTos] = has_tos(design_.format) ? tos() : 0;
  state[kMissingFrames] = stack_.missing_frames();
  copy_entries(state.subspan(kEntries), stack_.depth());
  if (std::ranges::all_of(state, [](u64 word) { return word == 0; })) return 0;
  state[kDepth] = stack_.depth();
  return static_cast<u32>(state.size());
}

// The depth never changes, and entries that were saved at another one are not loaded.
bool Lbr::restore_state(std::span<const u64> state, u64 cycle) {
  const auto word = [&](u32 index) { return state.empty() ? 0 : state[index]; };
  const u64 writable_depth = low_bits(design_.depth > 0xFF ? 16 : 8);
  if ((word(kControl) & ~writable_control()) != 0 || word(kDepth) > writable_depth) return false;
  if (design_.format == LbrFormat::architectural) set_control(word(kControl));
  report_mark();
  stack_.reset(stack_.depth());
  if (word(kDepth) != stack_.depth()) return true;

  if (has_tos(design_.format)) stack_.set_tos(word(kTos));
  if (design_.options.pinned_frames != 0) stack_.set_missing_frames(word(kMissingFrames));
  for (u32 age = 0; age < stack_.depth(); ++age) {
    const std::span<const u64> saved = state.subspan(words(age));
    Record record{.cycle = cycle};
    if (format_.from.restore(record, saved[0]) && format_.to.restore(record, saved[1]) &&
        format_.info.restore(record, saved[2])) {
      stack_.by_age(age) = record;
    }
  }
  return true;
}

}  // namespace lbrsim::lbr
