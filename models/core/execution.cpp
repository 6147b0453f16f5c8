// The core's inner loop: execute a block, time it, retire its branch.
#include "isa/system/interrupt.hpp"
#include "models/core/core.hpp"
#include "models/core/pipeline.hpp"

namespace lbrsim::core {

template <typename Timing>
[[gnu::always_inline]] inline void Core::retire_branch(Timing& timing, const isa::Block& block) {
  const bool taken = cpu_.branch_taken;
  RetiredBranch& branch = batch_[batch_size_];
  branch = {.from = block.end - block.last_length,
            .to = cpu_.regs.rip,
            .cycle = timing.now() + skipped_cycles_,
            .instructions = instructions_,
            .stack_pointer = cpu_.regs.gpr[isa::kRsp],
            .kind = block.branch,
            .length = block.last_length,
            .taken = taken,
            .mispredicted = false,
            .from_user = user_,
            .to_user = cpu_.in_user_mode()};
  ++unreported_.branches;
  if (!is_far(block.branch)) {
    unreported_.taken_branches += taken;
    unreported_.zero_length_calls += block.branch == BranchKind::zero_length_call;
    if constexpr (Timing::kPredicts) {
      const Prediction prediction = predictor->resolve(branch);
      timing.steer(prediction, taken);
      branch.mispredicted = prediction == Prediction::wrong;
      unreported_.branch_misses += branch.mispredicted;
    }
  }
  if (++batch_size_ == batch_.size()) announce_branches();
}

template <typename Timing>
void Core::execute_alone(Timing& timing, const isa::Block& block) {
  device_cycles_ = 0;
  cpu_.execute(block);
  if (block.kind == isa::BlockKind::repeated) {
    timing.run_repeated();
    if (cpu_.regs.rip != block.address) ++instructions_;
    return;
  }
  timing.run_system(block, device_cycles_);
  ++instructions_;
  if (block.branch != BranchKind::none) retire_branch(timing, block);
}

// A block that surely ends within the window runs in one go. Any other goes an instruction at a
// time, with the same result.
template <typename Timing>
void Core::execute_blocks(Timing& timing, Window window) {
  while (instructions_ < window.instructions && timing.now() < window.cycle) {
    if (position_ == 0) {
      if (!Timing::kPredicts && cpu_.regs.rip == fast_forward_address_) [[unlikely]] {
        timing_start_ = 0;
        return;
      }
      isa::Block& block = cpu_.block_after(*block_);
      block_ = &block;
      const u64 most_cycles = timing.fetch(block);
      if (block.kind != isa::BlockKind::plain) [[unlikely]]
        return execute_alone(timing, block);

      if (instructions_ + block.size <= window.instructions &&
          timing.now() + most_cycles < window.cycle) [[likely]] {
        cpu_.execute(block);
        timing.run(block);
        instructions_ += block.size;
        if (block.branch != BranchKind::none) retire_branch(timing, block);
        continue;
      }
    }
    cpu_.execute_one(*block_, position_);
    timing.run(*block_, position_, position_ + 1);
    ++instructions_;
    if (++position_ == block_->size) {
      position_ = 0;
      if (block_->branch != BranchKind::none) retire_branch(timing, *block_);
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
  if (fault.position > position_) {
    timing.run(*block_, position_, fault.position);
    instructions_ += fault.position - position_;
    cpu_.regs.rip = block_->address_of(fault.position);
  }
  position_ = 0;
  if (fault.vector != isa::Fault::kCodeChanged) {
    enter_event(BranchKind::exception, fault.vector, fault.error_code);
  }
}

void Core::execute(Window window) {
  if (pipeline_ != nullptr) return execute(*pipeline_, window);
  execute(instruction_clock_, window);
}

// What ran before the event is reported first, so the cost of entry counts as ring 0's.
void Core::enter_event(BranchKind kind, u8 vector, u32 error_code) {
  report_retired();
  RetiredBranch& event = batch_[batch_size_++];
  event = {.from = cpu_.regs.rip,
           .cycle = now(),
           .instructions = instructions_,
           .kind = kind,
           .taken = true,
           .from_user = user_};
  isa::enter_interrupt(cpu_, vector, error_code);
  event.to = cpu_.regs.rip;
  event.stack_pointer = cpu_.regs.gpr[isa::kRsp];
  position_ = 0;
  user_ = false;
  if (pipeline_ != nullptr) pipeline_->take_interrupt();
}

void Core::announce_branches() {
  if (batch_size_ == 0) return;
  const std::span<const RetiredBranch> batch(batch_.data(), std::exchange(batch_size_, 0));
  for (int observer = 0; observer < branches.size(); ++observer) branches[observer]->retire(batch);
}

}  // namespace lbrsim::core
