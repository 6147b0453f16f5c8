// What the core does as a block ends, whether it was interpreted or translated.
#pragma once

#include "models/core/core.hpp"
#include "models/core/pipeline.hpp"

namespace lbrsim::core {

inline Core::Outcome Core::last_outcome() const {
  return {cpu_.regs.rip, cpu_.branch_taken, cpu_.regs.gpr[isa::kRsp]};
}

template <typename Timing>
[[gnu::always_inline]] inline RetiredBranch& Core::note_branch(const Timing& timing,
                                                               const isa::Block& block,
                                                               Outcome outcome) {
  ++unreported_.branches;
  return *batch_end_ = {.from = block.end - block.last_length,
                        .to = outcome.to,
                        .cycle = timing.now() + skipped_cycles_,
                        .instructions = instructions_,
                        .stack_pointer = outcome.stack_pointer,
                        .kind = block.branch,
                        .length = block.last_length,
                        .taken = outcome.taken,
                        .mispredicted = false,
                        .from_user = user_,
                        .to_user = user_};
}

template <typename Timing>
[[gnu::always_inline]] inline void Core::finish_block(Timing& timing, const isa::Block& block,
                                                      Outcome outcome) {
  if (block.branch == BranchKind::none) [[unlikely]] {
    return;
  }
  RetiredBranch& branch = note_branch(timing, block, outcome);
  unreported_.taken_branches += branch.taken;
  if (branch.kind == BranchKind::zero_length_call) [[unlikely]] {
    ++unreported_.zero_length_calls;
  }
  if constexpr (Timing::kPredicts) {
    const Prediction prediction = predictor->resolve(branch);
    timing.steer(prediction, branch.taken);
    if (prediction == Prediction::wrong) [[unlikely]] {
      branch.mispredicted = true;
      ++unreported_.branch_misses;
    }
  } else if (trains_predictor_) [[unlikely]] {
    predictor->resolve(branch);
  }
  if (++batch_end_ == batch_.end()) [[unlikely]] {
    announce_branches();
  }
}

}  // namespace lbrsim::core
