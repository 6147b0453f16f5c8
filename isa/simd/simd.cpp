#include "isa/families.hpp"

namespace lbrsim::isa {

Handler bind_simd(const Instruction&, Op&) { return nullptr; }

}  // namespace lbrsim::isa
