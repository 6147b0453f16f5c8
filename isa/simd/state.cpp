// Instructions that manage the vector unit as a whole.
#include "isa/simd/form.hpp"
#include "isa/simd/mxcsr.hpp"

namespace lbrsim::isa::simd {
namespace {

void load_mxcsr(Cpu& cpu, const Op& op) {
  const u32 value = InMemory<u32>::read(cpu, op);
  if ((value & ~mxcsr::kDefined) != 0) raise(op, vectors::kGeneralProtection);
  cpu.regs.mxcsr = value;
}

void store_mxcsr(Cpu& cpu, const Op& op) { InMemory<u32>::write(cpu, op, cpu.regs.mxcsr); }

void leave_mmx_mode(Cpu& cpu, const Op& op) {
  check_mmx_usable(cpu, op);
  cpu.regs.x87.top = 0;
  cpu.regs.x87.occupied = 0;
}

void zero_upper_halves(Cpu& cpu, const Op&) {
#pragma GCC unroll 16
  for (VectorRegister& reg : cpu.regs.ymm) {
    std::memset(&reg.bytes[sizeof(HalfVector)], 0, sizeof(HalfVector));
  }
}

void zero_all(Cpu& cpu, const Op&) { cpu.regs.ymm = {}; }

}  // namespace

Handler bind_state(Form& form) {
  switch (form.mnemonic) {
    case ZYDIS_MNEMONIC_VLDMXCSR: return then_next<load_mxcsr>;
    case ZYDIS_MNEMONIC_VSTMXCSR: return then_next<store_mxcsr>;
    case ZYDIS_MNEMONIC_EMMS: return then_next<leave_mmx_mode>;
    case ZYDIS_MNEMONIC_VZEROUPPER: return then_next<zero_upper_halves>;
    case ZYDIS_MNEMONIC_VZEROALL: return then_next<zero_all>;
    default: return nullptr;
  }
}

}  // namespace lbrsim::isa::simd
