#pragma once

#include <sysc/communication/sc_interface.h>

#include <vector>

#include "common/legs.hpp"

namespace lbrsim {

class BranchPredictor : public virtual sc_core::sc_interface {
 public:
  // Predicts a near branch, then learns what it did. Looks at from, to, kind, length and taken.
  virtual Prediction resolve(const RetiredBranch& branch) = 0;

  // The same for each branch of the legs in turn. Appends those that were not correct.
  virtual void resolve_legs(const Legs& legs, std::vector<Surprise>& surprises) = 0;

  // Forgets the legs, which must be the last thing that it has resolved.
  virtual void take_back_legs() = 0;
};

}  // namespace lbrsim
