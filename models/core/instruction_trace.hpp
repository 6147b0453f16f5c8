#pragma once

#include <sysc/communication/sc_interface.h>

#include <optional>
#include <span>
#include <utility>

#include "common/types.hpp"

namespace lbrsim::core {

// When an instruction reached each stage.
struct StageCycles {
  u64 fetch, decode, rename, issue, complete, retire;

  void shift(u64 cycles) {
    for (u64* stage : {&fetch, &decode, &rename, &issue, &complete, &retire}) *stage += cycles;
  }
};

struct TracedInstruction {
  u64 address;
  std::span<const u8> code;  // From its first byte.
  u64 cycle;                 // When the rest of the machine learnt of it.
  bool mispredicted;
  bool user_afterwards;
  std::optional<StageCycles> stages;  // None for a compare that is fused with the next instruction.
};

// Watches single instructions, which makes the core several times slower within the range.
class InstructionTracer : public virtual sc_core::sc_interface {
 public:
  // The first cycle, and the one after the last.
  virtual std::pair<u64, u64> range() const = 0;
  // Called once the branch observers are up to date.
  virtual void instruction_retired(const TracedInstruction& instruction) = 0;
};

}  // namespace lbrsim::core
