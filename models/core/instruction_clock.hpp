#pragma once

#include "isa/block.hpp"

namespace lbrsim::core {

// Stands in for the Pipeline in the functional model: one tick an instruction, so that timers and
// counters still have a clock.
class InstructionClock {
 public:
  static constexpr bool kPredicts = false;

  u64 now() const { return now_; }
  static u64 fetch(const isa::Block& block) { return block.size; }
  void run(const isa::Block& block) { now_ += block.size; }
  void run(const isa::Block&, unsigned first, unsigned last) { now_ += last - first; }
  void run_system(const isa::Block&, u64) { ++now_; }
  void run_repeated() { ++now_; }

 private:
  u64 now_ = 0;
};

}  // namespace lbrsim::core
