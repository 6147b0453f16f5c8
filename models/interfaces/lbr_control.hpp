#pragma once

#include <sysc/communication/sc_interface.h>

#include "common/types.hpp"

namespace lbrsim {

// What the PMU needs of the LBR unit.
class LbrControl : public virtual sc_core::sc_interface {
 public:
  // For bits 5:0 of IA32_PERF_CAPABILITIES.
  virtual u64 reported_format() const = 0;

  // IA32_DEBUGCTL, which says what a PMI freezes.
  virtual u64 debug_control() const = 0;

  // The legacy freeze: clears the enable bit, for software to set again.
  virtual void disable() = 0;

  // The streamlined freeze, which leaves the enable bit alone.
  virtual void set_frozen(bool frozen) = 0;
};

}  // namespace lbrsim
