// Handing the guest's state to translated code, and finding out what it did.
#include <algorithm>
#include <utility>

#include "common/error.hpp"
#include "isa/simd/mxcsr.hpp"
#include "isa/translator/code_cache.hpp"
#include "isa/translator/gates.hpp"
#include "isa/translator/translator.hpp"
#include "isa/x87/host.hpp"
#include "isa/x87/image.hpp"

namespace lbrsim::isa::translator {
namespace {

// An untimed run goes in stretches, so that the trace is read while it is still in the host's
// cache.
constexpr u64 kMostInAStretch = bit(16);
constexpr u64 kMostUntimed = 2 * kMostInAStretch;
static_assert(kMostInAStretch <= CodeCache::kMostTraceWords);
static_assert(State::kMostTimed * UseWords::kMost <= CodeCache::kMostTraceWords);

constexpr std::size_t kWordsAtOnce = 8;
using Words = u32 __attribute__((vector_size(kWordsAtOnce * sizeof(u32))));

// Going in and out takes as long as interpreting this many instructions.
constexpr u64 kCostOfARun = 24;
constexpr u32 kWaitAfterAShortRun = 64;

}  // namespace

const Progress& Translator::run(Unit& unit, u64 room) {
  new (&progress_) Progress;  // An assignment would clear it with a slow string instruction.
  if (unit.instructions >= room || unit.user != cpu_.in_user_mode()) return progress_;
  if (std::exchange(tlb_flushes_, cpu_.tlb_flushes()) != cpu_.tlb_flushes()) close_all();
  if (!unit.is_open) open(unit);
  if (trace_ == nullptr) {
    // Left as they come, so that only what is used takes memory.
    trace_ = std::make_unique_for_overwrite<LegId[]>(kMostUntimed + kWordsAtOnce);
    if (options_.keeps_stack_pointers) {
      stack_pointers_ =
          std::make_unique_for_overwrite<u64[]>(kMostUntimed + Legs::kSpareStackPointers);
    }
  }

  State& state = cpu_.translator_state;
  progress_.stack_pointers = state.stack_pointers = stack_pointers_.get();
  state.translator = this;
  if (!lend_state(unit.uses_x87)) return progress_;
  if (is_timed()) {
    state.trace = code_->trace_top();
    set_checkpoint(unit.code[kSavedFlags], 0);
    run_timed(std::min<u64>(room, State::kMostTimed) - 1);
  } else {
    run_untimed(unit, std::min(room, kMostUntimed));
  }
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));

  if (progress_.needs_rewinding) return progress_;
  if (const Unit* stopped = progress_.stopped_in) {
    if (is_timed()) {
      last_uses_.resize(progress_.completed);
      read_uses(state.trace + words_of(stopped->uses, progress_.completed),
                std::span(stopped->uses).first(progress_.completed), last_uses_.data());
      progress_.uses = last_uses_.data();
    }
    const bool ended = progress_.completed == stopped->instructions;
    if (ended && is_indirect(stopped->blocks.back()->branch)) add_edge(units_[stopped->number]);
  } else {
    take_state_back();
    cpu_.regs.rip = legs_[progress_.legs.back().number()].to;
    if (state.refused_unit == 0 && progress_.instructions < kCostOfARun) {
      places_[unit.blocks.front()->number].wait = kWaitAfterAShortRun;
    }
  }
  if (!is_timed()) find_hottest_units();
  return progress_;
}

void Translator::keep(std::size_t legs, unsigned instructions) {
  if (instructions != 0 || progress_.needs_rewinding) rewind(legs, instructions);
  find_hottest_units();  // Only now, as it replaces code.
}

// Adds so many legs to the progress. `words_from(leg)` gives the trace words of eight.
void Translator::sum_up(std::size_t count, auto words_from) {
  LegId* const ids = trace_.get() + progress_.legs.size();
  progress_.legs = {trace_.get(), ids + count};
  Words instructions{}, branches{}, taken{};
  const auto add = [&](std::size_t leg, Words words) {
    const Words id = TraceWord::id(words);
    std::memcpy(ids + leg, &id, sizeof id);
    instructions += TraceWord::instructions(words);
    branches += TraceWord::branches(words);
    taken -= (words & LegId::kKindMask) != 0;
  };
  std::size_t leg = 0;
  for (; leg + kWordsAtOnce <= count; leg += kWordsAtOnce) add(leg, words_from(leg));
  add(leg, words_from(leg) & (Words{0, 1, 2, 3, 4, 5, 6, 7} < static_cast<u32>(count - leg)));

  for (std::size_t lane = 0; lane < kWordsAtOnce; ++lane) {
    progress_.instructions += instructions[lane];
    progress_.branches += branches[lane];
    progress_.taken_branches += taken[lane];
  }
}

// Up to so many in all.
void Translator::sum_up_timed(std::size_t legs) {
  const u32* const first = &cpu_.translator_state.timed_legs[1 + progress_.legs.size()];
  sum_up(legs - progress_.legs.size(), [first](std::size_t leg) {
    Words words;
    std::memcpy(&words, first + leg, sizeof words);
    return words;
  });
}

void Translator::set_checkpoint(const u8* code, std::size_t units_begun) {
  const State& state = cpu_.translator_state;
  checkpoint_.regs = cpu_.regs;
  checkpoint_.code = code;
  checkpoint_.units_begun = units_begun;
  checkpoint_.has_x87 = state.has_x87;
  checkpoint_.trace = state.trace;
  checkpoint_.stack_pointers = state.stack_pointers;
  checkpoint_.anchors = state.anchors;
}

// From the checkpoint, through further units of at most so many instructions in all.
void Translator::run_timed(u64 instructions) {
  State& state = cpu_.translator_state;
  state.allowance = static_cast<i64>(instructions << State::kCountBits | checkpoint_.units_begun);
  code_->run(checkpoint_.code, checkpoint_.trace);
  progress_.room_used = instructions - (state.allowance >> State::kCountBits);
  if (progress_.stopped_in != nullptr) return;
  sum_up_timed(timed_units_begun() - (state.refused_unit != 0 ? 1 : 0));
}

std::size_t Translator::timed_units_begun() const {
  return cpu_.translator_state.allowance & low_bits(State::kCountBits);
}

const u64* Translator::top_of_uses() const { return code_->trace_top(); }

// Nothing since the checkpoint has missed the TLB or changed code, so it all runs again the same.
// Whole legs are not left to the interpreter, as one may read a flag that another left undefined.
void Translator::rewind(std::size_t legs, unsigned instructions) {
  if (legs < checkpoint_.units_begun) throw Error("internal error: an admitted unit overran");
  const Unit* const last = instructions != 0 ? &unit_of(progress_.legs[legs]) : nullptr;
  u64 allowance = 0;
  for (const LegId id : progress_.legs.first(legs).subspan(checkpoint_.units_begun)) {
    allowance += unit_of(id).instructions;
  }

  State& state = cpu_.translator_state;
  undo_stores({state.trace, checkpoint_.trace});
  cpu_.regs = checkpoint_.regs;
  state.stack_pointers = checkpoint_.stack_pointers;
  state.anchors = checkpoint_.anchors;
  progress_ = {.stack_pointers = stack_pointers_.get()};
  if (legs != 0) {
    lend_state(checkpoint_.has_x87);
    run_timed(allowance);
    if (progress_.stopped_in != nullptr || progress_.legs.size() != legs) {
      throw Error("internal error: translated code ran differently the second time");
    }
    take_state_back();
    cpu_.regs.rip = legs_[progress_.legs.back().number()].to;
  }
  if (last != nullptr) interpret_start_of(*last, instructions);
}

void Translator::interpret_start_of(const Unit& unit, unsigned instructions) {
  progress_.stopped_in = &unit;
  progress_.completed = instructions;
  for (const Block* block : unit.blocks) {
    for (unsigned position = 0; position < block->size; ++position) {
      if (instructions-- == 0) return;
      cpu_.execute_one(*block, position);
    }
  }
}

// Most units are left early, so a stretch uses less than it was charged.
void Translator::run_untimed(const Unit& first, u64 room) {
  State& state = cpu_.translator_state;
  for (const Unit* unit = &first; progress_.instructions + unit->instructions < room;) {
    state.allowance = static_cast<i64>(std::min(room - progress_.instructions, kMostInAStretch));
    const std::span<const u64> trace = code_->run(unit->code[kSavedFlags], code_->trace_top());
    // There is room below the trace.
    sum_up(trace.size(), [end = trace.data() + trace.size()](std::size_t leg) {
      Words low, high;
      std::memcpy(&low, end - leg - kWordsAtOnce, sizeof low);
      std::memcpy(&high, end - leg - kWordsAtOnce / 2, sizeof high);
      return __builtin_shufflevector(low, high, 14, 12, 10, 8, 6, 4, 2, 0);
    });
    if (state.refused_unit == 0) return;
    unit = &units_[state.refused_unit];
    if (unit->uses_x87 && !state.has_x87) return;
  }
}

// By sampling the trace, at a stride that is odd so as to fall in step with few loops.
void Translator::find_hottest_units() {
  constexpr u64 kStrideOverThreshold = 10;
  for (; next_sighting_ < progress_.legs.size();
       next_sighting_ += kStrideOverThreshold * options_.threshold + 1) {
    const LegId id = progress_.legs[next_sighting_];
    Unit& unit = *unit_of_leg_[id.number()];
    if (unit.sightings == unit.sighted.size()) continue;
    unit.sighted[unit.sightings] = id;
    if (++unit.sightings == unit.sighted.size()) improve(unit);
  }
  next_sighting_ -= progress_.legs.size();
}

// False if the guest has unmasked an exception, which the host would then raise.
bool Translator::lend_state(bool with_x87) {
  const u32 guest = cpu_.regs.mxcsr;
  if (simd::mxcsr::unmasked(guest) != 0) return false;
  if (with_x87) {
    if ((~cpu_.regs.x87.control & x87::kExceptions) != 0) return false;
    x87::lend_to_host(cpu_.regs.x87);
    cpu_.translator_state.has_x87 = true;
  }
  host_mxcsr_ = simd::host_mxcsr();
  if (host_mxcsr_ != guest) simd::set_host_mxcsr(guest);
  cpu_.translator_state.flags = saved_flags(cpu_.regs.flags);
  return true;
}

void Translator::take_state_back() {
  if (std::exchange(cpu_.translator_state.has_x87, false)) x87::take_from_host(cpu_.regs.x87);
  const u32 guest = cpu_.regs.mxcsr = simd::host_mxcsr();
  if (((guest ^ host_mxcsr_) & ~simd::mxcsr::kFlags) != 0) simd::set_host_mxcsr(host_mxcsr_);
  take_saved_flags(cpu_.regs.flags, cpu_.translator_state.flags);
}

// No exception can pass through translated code.
bool Translator::interpret(void* translator, u32 step, const u8* way_back) noexcept {
  Translator& self = *static_cast<Translator*>(translator);
  const Unit& unit = self.units_[StepId::unit(step)];
  Progress& progress = self.progress_;
  self.take_state_back();
  progress.completed = StepId::index(step);
  try {
    if (self.is_timed()) {
      self.sum_up_timed(self.timed_units_begun() - 1);
      progress.needs_rewinding = !self.options_.admits(progress.legs, unit);
    }
    if (progress.needs_rewinding) {
      progress.stopped_in = &unit;
      return false;
    }
    const bool goes_on = self.run_step(unit, progress.completed);
    ++progress.completed;
    if (goes_on && self.lend_state(unit.uses_x87)) {
      if (self.is_timed()) self.set_checkpoint(way_back, progress.legs.size() + 1);
      return true;
    }
  } catch (const Fault& fault) {
    progress.fault = fault;
  } catch (...) {
    self.failure_ = std::current_exception();
  }
  progress.stopped_in = &unit;
  return false;
}

// Returns whether the unit can go on.
bool Translator::run_step(const Unit& unit, unsigned index) {
  unsigned position = index;
  auto block = unit.blocks.begin();
  while (position >= (*block)->size) position -= (*block++)->size;
  cpu_.execute_one(**block, position);
  if (is_timed()) {
    u64*& trace = cpu_.translator_state.trace;
    trace = push_use(trace, unit.uses, index, cpu_.memory_use[position]);
  }
  const bool is_branch = position + 1 == (*block)->size && (*block)->branch != BranchKind::none;
  return !is_branch && !unit.is_removed;
}

}  // namespace lbrsim::isa::translator
