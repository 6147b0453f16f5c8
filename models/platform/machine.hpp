// The whole simulated computer, behind an interface that needs no SystemC headers.
#pragma once

#include <memory>

#include "models/core/statistics.hpp"
#include "models/platform/config.hpp"

namespace lbrsim {
class BranchObserver;
class LbrProbe;
namespace isa {
class Cpu;
}
}  // namespace lbrsim

namespace lbrsim::platform {

// The world outside the machine. An exception from here leaves through Machine::run().
class Host {
 public:
  virtual ~Host() = default;

  // Ring 0 wrote `value` to the doorbell. Returns false to end the simulation.
  virtual bool call(u64 value, u64 cycle) = 0;

  // Called every few million cycles, for progress and Ctrl-C. Returns false to end the simulation.
  virtual bool poll(const core::Statistics& so_far) = 0;

  // `simulation.warmup` is over: the core has zeroed its statistics, and so should the host.
  virtual void start_measuring(u64 cycle) = 0;
};

// SystemC elaborates once, so a process can have only one.
class Machine {
 public:
  Machine(const Config& config, Host& host);
  ~Machine();

  // For the boot loader and the operating system.
  isa::Cpu& cpu();

  // Before run().
  void observe(BranchObserver& observer);
  void probe(LbrProbe& probe);

  // Until the host ends it or `simulation.max_instructions` is reached.
  void run();

  u64 now() const;
  core::Statistics statistics() const;

 private:
  class Board;
  std::unique_ptr<Board> board_;
};

}  // namespace lbrsim::platform
