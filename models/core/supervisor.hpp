#pragma once

#include "models/core/statistics.hpp"

namespace lbrsim::core {

// Whoever runs the simulation.
class Supervisor {
 public:
  virtual ~Supervisor() = default;

  // Called every million instructions or so, for progress and Ctrl-C. False ends the simulation.
  virtual bool poll(const Statistics& so_far) = 0;

  // Fast-forward and warm-up are over, and the core has zeroed its statistics. Not called if there
  // was neither.
  virtual void start_measuring(u64 cycle) = 0;
};

}  // namespace lbrsim::core
