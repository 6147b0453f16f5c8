#pragma once

#include <sysc/communication/sc_interface.h>

#include "common/types.hpp"

namespace lbrsim {

// How the core answers the interrupt lines. Each call lowers its line.
class InterruptSource : public virtual sc_core::sc_interface {
 public:
  virtual void acknowledge_nmi() = 0;
  // Returns the vector.
  virtual u8 acknowledge_interrupt() = 0;
};

}  // namespace lbrsim
