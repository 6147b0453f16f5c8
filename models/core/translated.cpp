// Runs translated code and retires what it did, to the same effect as if it had been interpreted.
#include "isa/translator/translator.hpp"
#include "models/core/retiring.hpp"

namespace lbrsim::core {
namespace {

// Stands in for the pipeline, for the part of a leg that has been timed already.
struct Replay {
  static constexpr bool kPredicts = true;

  u64 now() const { return legs.cycle_of(legs.stamps[branch]) - ahead; }
  void fetch(const isa::Block&) {}
  void run(const isa::Block&, auto...) {}
  void steer(Prediction, bool) { ++branch; }

  const Legs& legs;
  u64 ahead;
  u32 branch = legs.branches;
};

}  // namespace

const Core::Progress& Core::run_translated(Pipeline& pipeline, isa::translator::Unit& first,
                                           Window window) {
  Translator& translator = *translators_[1];
  LegTimer& timer = pipeline.legs();
  timer.begin_run(translator, *predictor[0], window.cycle);
  const u64 start = pipeline.now();
  RunLength& length = run_lengths_[user_];
  const Progress& progress = translator.run(
      first, std::min(window.instructions - instructions_, length.within(window.cycle - start)));
  timer.catch_up(progress.legs);
  if (timer.timed_beyond() == 0) length.learn(progress.room_used, pipeline.now() - start);
  translator.keep(timer.timed_legs(), timer.timed_beyond());

  Legs legs = count_legs(translator, progress);
  timer.describe(legs, skipped_cycles_);
  unreported_.branch_misses += legs.mispredicted_branches();
  announce(legs);
  if (timer.timed_beyond() != 0) {
    Replay replay{legs, skipped_cycles_};
    retire_part_of_unit(replay, progress);
    unreported_.last_address = block_->address_of((position_ != 0 ? position_ : block_->size) - 1);
  } else if (progress.stopped_in != nullptr) {
    retire_part_of_unit(pipeline, progress);
    if (pipeline.now() >= window.cycle) refuse_overrun(*block_, pipeline.now() + 1 - window.cycle);
  }
  return progress;
}

const Core::Progress& Core::run_translated(InstructionClock& clock, isa::translator::Unit& first,
                                           Window window) {
  Translator& translator = *translators_[0];
  const u64 room = std::min(window.instructions - instructions_,
                            clock.instructions_within(window.cycle - clock.now()));
  const Progress& progress = translator.run(first, room);
  Legs legs = count_legs(translator, progress);
  legs.pace = clock.pace(skipped_cycles_, legs.instructions_before);
  clock.advance(progress.instructions);
  if (trains_predictor_ && !legs.ids.empty()) {
    predictor->resolve_legs(legs, ignored_surprises_);
    ignored_surprises_.clear();
  }
  announce(legs);
  if (progress.stopped_in != nullptr) retire_part_of_unit(clock, progress);
  return progress;
}

Legs Core::count_legs(const Translator& translator, const Progress& progress) {
  unreported_.branches += progress.branches;
  unreported_.taken_branches += progress.taken_branches;
  instructions_ += progress.instructions;
  return {.ids = progress.legs,
          .known = translator.legs(),
          .edition = translator.edition(),
          .instructions_before = instructions_ - progress.instructions,
          .instructions_after = instructions_,
          .branches = static_cast<u32>(progress.branches),
          .taken_branches = static_cast<u32>(progress.taken_branches),
          .stack_pointers = progress.stack_pointers,
          .user = user_};
}

void Core::announce(const Legs& legs) {
  if (legs.ids.empty()) return;
  announce_branches();
  u64 declined = 0;
  for (int observer = 0; observer < branches.size(); ++observer) {
    declined |= branches[observer]->retire_legs(legs) ? 0 : bit(observer);
  }
  if (declined == 0) return;
  legs.spell_out([&](std::span<const RetiredBranch> batch) {
    for (int observer = 0; observer < branches.size(); ++observer) {
      if ((declined & bit(observer)) != 0) branches[observer]->retire(batch);
    }
  });
}

// Leaves the core within the block in which the unit stopped, as if it had gone singly so far.
template <typename Timing>
void Core::retire_part_of_unit(Timing& timing, const Progress& progress) {
  const isa::MemoryUse* uses = progress.uses;
  const u64* stack_pointer = progress.stack_pointers;
  if (stack_pointer != nullptr) stack_pointer += progress.branches;
  unsigned left = progress.completed;
  for (isa::Block* block : progress.stopped_in->blocks) {
    block_ = block;
    const unsigned count = std::min<unsigned>(left, block->size);
    left -= count;
    instructions_ += count;
    timing.fetch(*block);
    if (count < block->size) {
      if (uses != nullptr) std::copy_n(uses, count, cpu_.memory_use.begin());
      if (count != 0) timing.run(*block, uses, 0, count);
      position_ = count;
      cpu_.regs.rip = block->address_of(count);
      return;
    }
    timing.run(*block, uses);
    if (left == 0 && !progress.fault) return finish_block(timing, *block, last_outcome());
    if (uses != nullptr) uses += count;
    const bool has_stack_pointer = stack_pointer != nullptr && block->branch != BranchKind::none;
    finish_block(timing, *block, {block->end, false, has_stack_pointer ? *stack_pointer++ : 0});
  }
}

}  // namespace lbrsim::core
