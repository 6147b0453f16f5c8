#pragma once

#include <sysc/kernel/sc_simcontext.h>

#include <utility>

namespace lbrsim {

// A SystemC simulation of its own, at time 0 and open to elaboration, for as long as this lives.
// The standard has one for each process; this uses the reference implementation's contexts.
class FreshSimulation {
 public:
  FreshSimulation()
      : outer_(std::exchange(sc_core::sc_curr_simcontext, new sc_core::sc_simcontext)) {}
  ~FreshSimulation() { delete std::exchange(sc_core::sc_curr_simcontext, outer_); }
  FreshSimulation(const FreshSimulation&) = delete;
  FreshSimulation& operator=(const FreshSimulation&) = delete;

 private:
  sc_core::sc_simcontext* outer_;
};

}  // namespace lbrsim
