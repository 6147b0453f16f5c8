#include "isa/op.hpp"

namespace lbrsim::isa {

void raise(const Op& op, u8 vector, u32 error_code) {
  throw Fault{vector, error_code, op.position};
}

}  // namespace lbrsim::isa
