// The core's inner loop: execute a block, time it, retire its branch.
#include <tuple>

#include "isa/system/interrupt.hpp"
#include "isa/translator/translator.hpp"
#include "models/core/retiring.hpp"

namespace lbrsim::core {
namespace {

// In less, as during a skid, the interpreter is quicker than running ahead and going back.
constexpr u64 kLeastCyclesForARun = 64;

}  // namespace

template <typename Time>
void Core::time_exactly(Time time) {
  const u64 before = pipeline_->now();
  time();
  const u64 cycles = pipeline_->now() - before;
  exact_cycles_ += cycles;
  if (!is_timed_) skipped_cycles_ += cycles;
}

// Returns whether the window is over. It is after a far branch, for which the batch has room, and
// whenever the instruction has changed something that the window was planned by.
template <typename Timing>
bool Core::execute_alone(Timing& timing, isa::Block& block, Window window) {
  const auto premises = [this] {
    return std::tuple(catch_up_cycle_, skipped_cycles_, cpu_.regs.flags.control, cpu_.system.halted,
                      stopped_, breakpoint_.user_instructions);
  };
  const auto planned_by = premises();
  device_cycles_ = 0;
  cpu_.execute(block);
  unreported_.last_address = block.address;
  const bool repeats = block.kind == isa::BlockKind::repeated;
  if (!repeats || cpu_.regs.rip != block.address) ++instructions_;
  if (pipeline_ == nullptr) {
    instruction_clock_.advance(1);
  } else {
    time_exactly([&] {
      if (!is_timed_) {
        pipeline_->most_cycles(block);
        pipeline_->fetch(block);
      }
      repeats ? pipeline_->run_repeated(cpu_.string_run)
              : pipeline_->run_system(block, device_cycles_);
    });
  }
  if (block.branch != BranchKind::none) {
    note_branch(timing, block, last_outcome()).to_user = cpu_.in_user_mode();
    ++batch_end_;
    return true;
  }
  return premises() != planned_by || instructions_ >= window.instructions ||
         timing.now() >= window.cycle;
}

template <typename Timing>
Core::Next Core::execute_unit(Timing& timing, isa::translator::Unit& unit, Window window) {
  const u64 before = instructions_;
  const Progress& progress = run_translated(timing, unit, window);
  if (instructions_ == before && progress.stopped_in == nullptr) return Next::interpret;

  if (progress.stopped_in == nullptr) block_ = &no_block_;
  if (progress.fault) take_fault(timing, *progress.fault);
  return progress.fault || timing.now() >= window.cycle ||
                 (position_ != 0 && execute_singly(timing, window))
             ? Next::end_window
             : Next::go_on;
}

// Goes on to the end of the present block, or of the window. Returns whether the window is over.
template <typename Timing>
bool Core::execute_singly(Timing& timing, Window window) {
  do {
    cpu_.execute_one(*block_, position_);
    timing.run(*block_, cpu_.memory_use.data(), position_, position_ + 1);
    ++instructions_;
    unreported_.last_address = block_->address_of(position_);
    if (++position_ == block_->size) {
      position_ = 0;
      finish_block(timing, *block_, last_outcome());
    }
    if (instructions_ >= window.instructions || timing.now() >= window.cycle) return true;
  } while (position_ != 0);
  return false;
}

// A block that surely ends within the window runs in one go. Any other goes an instruction at a
// time, with the same result.
template <typename Timing>
void Core::execute_blocks(Timing& timing, Window window) {
  Translator& translator = *translators_[Timing::kPredicts];
  if (position_ != 0 && execute_singly(timing, window)) return;
  for (isa::Block* block = block_;;) {
    if (!Timing::kPredicts && cpu_.regs.rip == breakpoint_.address) [[unlikely]] {
      breakpoint_.user_instructions = 0;
      return;
    }
    const bool by_jump =
        cpu_.branch_taken || block == &no_block_ || block->kind != isa::BlockKind::plain;
    block_ = block = &cpu_.block_after(*block);
    isa::translator::Unit* const unit = translator.unit_at(*block, by_jump);
    if (unit != nullptr &&
        (!Timing::kPredicts || window.cycle - timing.now() >= kLeastCyclesForARun)) {
      const Next next = execute_unit(timing, *unit, window);
      if (next == Next::end_window) return;
      block = block_;
      if (next == Next::go_on) continue;
    }

    const u64 most_cycles = timing.most_cycles(*block);
    timing.fetch(*block);
    if (!Timing::kPredicts) cpu_.footprint().note_code(*block);
    if (block->kind != isa::BlockKind::plain) [[unlikely]] {
      if (execute_alone(timing, *block, window)) return;
      continue;
    }

    const u64 instructions_after = instructions_ + block->size;
    const u64 latest_end = timing.now() + most_cycles;
    if (instructions_after < window.instructions && latest_end < window.cycle) [[likely]] {
      cpu_.execute(*block);
      timing.run(*block, cpu_.memory_use.data());
      if (timing.now() > latest_end) [[unlikely]] {
        refuse_overrun(*block, timing.now() - latest_end);
      }
      instructions_ = instructions_after;
      finish_block(timing, *block, last_outcome());
    } else if (execute_singly(timing, window)) {
      return;
    }
  }
}

template <typename Timing>
void Core::execute(Timing& timing, Window window) {
  isa::Fault fault{};
  try {
    return execute_blocks(timing, window);
  } catch (const isa::Fault& raised) {
    fault = raised;
  }
  take_fault(timing, fault);
}

template <typename Timing>
void Core::take_fault(Timing& timing, const isa::Fault& fault) {
  if (fault.position > position_) {
    timing.run(*block_, cpu_.memory_use.data(), position_, fault.position);
    instructions_ += fault.position - position_;
    cpu_.regs.rip = block_->address_of(fault.position);
  }
  position_ = 0;
  if (fault.vector != isa::Fault::kCodeChanged) {
    enter_event(BranchKind::exception, fault.vector, fault.error_code);
  }
}

void Core::execute(Window window) {
  if (is_timed_) return execute(*pipeline_, window);
  execute(instruction_clock_, window);
}

// What ran before the event is reported first, so the cost of entry counts as ring 0's.
void Core::enter_event(BranchKind kind, u8 vector, u32 error_code) {
  report_retired();
  RetiredBranch& event = *batch_end_++;
  event = {.from = cpu_.regs.rip,
           .cycle = now(),
           .instructions = instructions_,
           .kind = kind,
           .taken = true,
           .from_user = user_};
  isa::enter_interrupt(cpu_, vector, error_code);
  event.to = cpu_.regs.rip;
  event.stack_pointer = cpu_.regs.gpr[isa::kRsp];
  unreported_.last_address = event.to;
  position_ = 0;
  user_ = false;
  if (pipeline_ != nullptr) time_exactly([&] { pipeline_->take_interrupt(); });
}

void Core::announce_branches() {
  const std::span<const RetiredBranch> batch(batch_.begin(),
                                             std::exchange(batch_end_, batch_.begin()));
  if (batch.empty()) return;
  for (int observer = 0; observer < branches.size(); ++observer) branches[observer]->retire(batch);
}

}  // namespace lbrsim::core
