#pragma once

#include <sysc/kernel/sc_module.h>

#include <memory>

#include "models/interfaces/prediction.hpp"
#include "models/predictor/config.hpp"

namespace lbrsim::predictor {

// The branch prediction unit. It learns at once, as if each branch resolved before the next.
class Predictor : public BranchPredictor, public sc_core::sc_module {
 public:
  static std::unique_ptr<Predictor> create(const char* name, const Config& config);

 protected:
  explicit Predictor(const sc_core::sc_module_name& name) : sc_module(name) {}
};

}  // namespace lbrsim::predictor
