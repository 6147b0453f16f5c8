#include "models/core/statistics.hpp"

namespace lbrsim::core {

void Statistics::report(StatisticVisitor& statistics) const {
  const auto if_timed = [&](u64 value) { return timed ? std::optional(value) : std::nullopt; };

  statistics.count(
      {"instructions.user", "instructions", "Retired at ring 3; a `rep` instruction counts once"},
      user_instructions);
  statistics.count({"instructions.kernel", "instructions", "Retired at ring 0"},
                   kernel_instructions);
  statistics.count({"instructions.guessed_timing", "instructions",
                    "Retired with no row in the timing table, and so timed by a guess"},
                   if_timed(guessed_instructions));
  statistics.count({"cycles.user", "cycles", "Spent at ring 3"}, if_timed(user_cycles));
  statistics.count({"cycles.kernel", "cycles", "Spent at ring 0"}, if_timed(kernel_cycles));
  statistics.count({"cycles.idle", "cycles", "Skipped while every task slept"},
                   if_timed(idle_cycles));

  statistics.count({"branches.retired", "branches",
                    "Branch instructions in user mode, taken or not, `syscall` included"},
                   branches);
  statistics.count({"branches.taken", "branches", "Near branches taken in user mode"},
                   taken_branches);
  statistics.count({"branches.mispredicted", "branches",
                    "User-mode branches whose direction or target was predicted wrongly"},
                   if_timed(mispredicted_branches));
  statistics.count(
      {"branches.zero_length_calls", "branches", "User-mode calls to the next instruction"},
      zero_length_calls);

  statistics.count({"misses.l1i", "lines", "Fetched into the instruction cache"},
                   if_timed(l1i_misses));
  statistics.count({"misses.l1d", "lines", "Fetched into the data cache"}, if_timed(l1d_misses));
  statistics.count({"misses.l2", "lines", "Fetched into L2, prefetches included"},
                   if_timed(l2_misses));
  statistics.count({"misses.l3", "lines", "Fetched from memory, prefetches included"},
                   if_timed(l3_misses));
}

}  // namespace lbrsim::core
