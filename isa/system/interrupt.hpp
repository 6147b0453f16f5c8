#pragma once

#include "common/types.hpp"

namespace lbrsim::isa {

class Cpu;

// Goes through the IDT's gate for `vector`, with rip as the return address. Throws Error if the
// tables or the handler's stack are unusable, where a real CPU would end in a triple fault.
void enter_interrupt(Cpu& cpu, u8 vector, u32 error_code = 0);

}  // namespace lbrsim::isa
