// All that the pipeline needs to know about a block, worked out once when it is first run.
#pragma once

#include "isa/block.hpp"
#include "isa/config.hpp"
#include "models/core/config.hpp"

namespace lbrsim::core {

// What the pipeline tracks readiness of. General registers come first, by their numbers.
enum Value : u8 {
  kFirstVector = 16,
  kCarryFlag = 32,  // Renamed apart from the other flags, since inc and dec leave it alone.
  kOtherFlags,
  kX87Stack,  // As one value, with the MMX registers.
  kAlwaysReady,
  kUnused,
  kValueCount,
};

// One instruction, or a fused compare and branch: a load, some work and a store, each optional.
struct Uop {
  std::array<u8, 2> address{kAlwaysReady, kAlwaysReady};
  std::array<u8, 3> sources{kAlwaysReady, kAlwaysReady, kAlwaysReady};
  std::array<u8, 3> results{kUnused, kUnused, kUnused};
  bool loads = false;
  bool stores = false;
  u8 ports = 0;  // None if the work is done at rename, or there is only the load or the store.
  u8 latency = 0;
  u8 slots = 1;  // In rename, the reorder buffer and retirement.

  bool is_complex = false;  // Whether any of the next four is set.
  u8 more_uops = 0;
  u8 more_ports = 0;
  u8 divider_cycles = 0;
  bool is_guess = false;
};

struct TimedBlock : isa::BlockNotes {
  // Uop n is instruction n, except that the last may also cover the branch after it.
  std::vector<Uop> uops;
  u64 slots = 0;
  // Running the block cannot move retirement on by more than this.
  u64 most_cycles = 0;
  // For a system instruction, which has no uops.
  unsigned serial_cycles = 0;
};

enum class Unit : u8;

// As the PortCalendar takes them.
u8 ports_of(Unit unit, const Config& config);

std::unique_ptr<TimedBlock> time_block(const isa::Block& block, const Config& config,
                                       isa::Level level);

}  // namespace lbrsim::core
