// Packed integers: arithmetic, logic, shifts and compares.
#include "isa/simd/handlers.hpp"

namespace lbrsim::isa::simd {
namespace {

// The count is an immediate, or the low quadword of the second source.
template <typename Kernel>
Handler shift(const Form& form, Kernel kernel) {
  if (!form.instruction.is_immediate(form.instruction.operand_count() - 1)) {
    return plain(form, kernel);
  }
  return plain<InRegisters>(form,
                            [](Vector, Vector b, u8 count) { return Kernel{}(b, Vector{count}); });
}

// ptest looks at every bit, vtestps and vtestpd at the signs.
template <u64 mask>
Handler test_bits(Form& form) {
  return plain(form.setting_flags(), [](Vector a, Vector b) {
    bool zero, carry;
    asm("vptest %3, %2" : "=@ccz"(zero), "=@ccc"(carry) : "x"(a), "x"(b & mask));
    return as_flags(zero, false, carry);
  });
}

}  // namespace

Handler bind_integer_arithmetic(Form& form) {
  switch (form.mnemonic) {
    case ZYDIS_MNEMONIC_VPADDB: return plain<Packed>(form, HOST("vpaddb %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPADDW: return plain<Packed>(form, HOST("vpaddw %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPADDD: return plain<Packed>(form, HOST("vpaddd %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPADDQ: return plain<Packed>(form, HOST("vpaddq %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPSUBB: return plain<Packed>(form, HOST("vpsubb %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPSUBW: return plain<Packed>(form, HOST("vpsubw %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPSUBD: return plain<Packed>(form, HOST("vpsubd %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPSUBQ: return plain<Packed>(form, HOST("vpsubq %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPADDSB: return plain(form, HOST("vpaddsb %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPADDSW: return plain(form, HOST("vpaddsw %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPADDUSB: return plain(form, HOST("vpaddusb %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPADDUSW: return plain(form, HOST("vpaddusw %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPSUBSB: return plain(form, HOST("vpsubsb %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPSUBSW: return plain(form, HOST("vpsubsw %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPSUBUSB: return plain(form, HOST("vpsubusb %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPSUBUSW: return plain(form, HOST("vpsubusw %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPAVGB: return plain(form, HOST("vpavgb %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPAVGW: return plain(form, HOST("vpavgw %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPSIGNB: return plain(form, HOST("vpsignb %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPSIGNW: return plain(form, HOST("vpsignw %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPSIGND: return plain(form, HOST("vpsignd %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPABSB: return plain(form, HOST("vpabsb %2, %0"));
    case ZYDIS_MNEMONIC_VPABSW: return plain(form, HOST("vpabsw %2, %0"));
    case ZYDIS_MNEMONIC_VPABSD: return plain(form, HOST("vpabsd %2, %0"));

    case ZYDIS_MNEMONIC_VPHADDW: return narrowing_both(form, HOST("vphaddw %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPHADDD: return narrowing_both(form, HOST("vphaddd %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPHADDSW: return narrowing_both(form, HOST("vphaddsw %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPHSUBW: return narrowing_both(form, HOST("vphsubw %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPHSUBD: return narrowing_both(form, HOST("vphsubd %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPHSUBSW: return narrowing_both(form, HOST("vphsubsw %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPSADBW: return plain(form, HOST("vpsadbw %2, %1, %0"));
    case ZYDIS_MNEMONIC_VMPSADBW: return plain(form, HOST_IMMEDIATE("vmpsadbw $imm, %2, %1, %0"));

    case ZYDIS_MNEMONIC_VPMULLW: return plain(form, HOST("vpmullw %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPMULLD: return plain(form, HOST("vpmulld %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPMULHW: return plain(form, HOST("vpmulhw %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPMULHUW: return plain(form, HOST("vpmulhuw %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPMULHRSW: return plain(form, HOST("vpmulhrsw %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPMULDQ: return plain(form, HOST("vpmuldq %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPMULUDQ: return plain(form, HOST("vpmuludq %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPMADDWD: return plain(form, HOST("vpmaddwd %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPMADDUBSW: return plain(form, HOST("vpmaddubsw %2, %1, %0"));

    case ZYDIS_MNEMONIC_VPMINUB: return plain<Packed>(form, HOST("vpminub %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPMINUW: return plain(form, HOST("vpminuw %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPMINUD: return plain(form, HOST("vpminud %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPMINSB: return plain(form, HOST("vpminsb %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPMINSW: return plain(form, HOST("vpminsw %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPMINSD: return plain(form, HOST("vpminsd %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPMAXUB: return plain(form, HOST("vpmaxub %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPMAXUW: return plain(form, HOST("vpmaxuw %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPMAXUD: return plain(form, HOST("vpmaxud %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPMAXSB: return plain(form, HOST("vpmaxsb %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPMAXSW: return plain(form, HOST("vpmaxsw %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPMAXSD: return plain(form, HOST("vpmaxsd %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPHMINPOSUW: return plain(form, HOST("vphminposuw %x2, %x0"));
    default: return nullptr;
  }
}

Handler bind_integer_compares(Form& form) {
  switch (form.mnemonic) {
    case ZYDIS_MNEMONIC_VPCMPEQB: return plain<Packed>(form, HOST("vpcmpeqb %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPCMPEQW: return plain(form, HOST("vpcmpeqw %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPCMPEQD: return plain<Packed>(form, HOST("vpcmpeqd %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPCMPEQQ: return plain(form, HOST("vpcmpeqq %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPCMPGTB: return plain<Packed>(form, HOST("vpcmpgtb %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPCMPGTW: return plain(form, HOST("vpcmpgtw %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPCMPGTD: return plain(form, HOST("vpcmpgtd %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPCMPGTQ: return plain(form, HOST("vpcmpgtq %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPTEST: return test_bits<~u64{0}>(form);
    case ZYDIS_MNEMONIC_VTESTPS: return test_bits<bit(63) | bit(31)>(form);
    case ZYDIS_MNEMONIC_VTESTPD: return test_bits<bit(63)>(form);
    default: return nullptr;
  }
}

Handler bind_logic(Form& form) {
  switch (form.mnemonic) {
    case ZYDIS_MNEMONIC_VANDPS:
    case ZYDIS_MNEMONIC_VANDPD:
    case ZYDIS_MNEMONIC_VPAND: return plain<Packed>(form, HOST("vpand %2, %1, %0"));
    case ZYDIS_MNEMONIC_VANDNPS:
    case ZYDIS_MNEMONIC_VANDNPD:
    case ZYDIS_MNEMONIC_VPANDN: return plain<Packed>(form, HOST("vpandn %2, %1, %0"));
    case ZYDIS_MNEMONIC_VORPS:
    case ZYDIS_MNEMONIC_VORPD:
    case ZYDIS_MNEMONIC_VPOR: return plain<Packed>(form, HOST("vpor %2, %1, %0"));
    case ZYDIS_MNEMONIC_VXORPS:
    case ZYDIS_MNEMONIC_VXORPD:
    case ZYDIS_MNEMONIC_VPXOR: return plain<Packed>(form, HOST("vpxor %2, %1, %0"));

    case ZYDIS_MNEMONIC_VPSLLW: return shift(form, HOST("vpsllw %x2, %1, %0"));
    case ZYDIS_MNEMONIC_VPSLLD: return shift(form, HOST("vpslld %x2, %1, %0"));
    case ZYDIS_MNEMONIC_VPSLLQ: return shift(form, HOST("vpsllq %x2, %1, %0"));
    case ZYDIS_MNEMONIC_VPSRLW: return shift(form, HOST("vpsrlw %x2, %1, %0"));
    case ZYDIS_MNEMONIC_VPSRLD: return shift(form, HOST("vpsrld %x2, %1, %0"));
    case ZYDIS_MNEMONIC_VPSRLQ: return shift(form, HOST("vpsrlq %x2, %1, %0"));
    case ZYDIS_MNEMONIC_VPSRAW: return shift(form, HOST("vpsraw %x2, %1, %0"));
    case ZYDIS_MNEMONIC_VPSRAD: return shift(form, HOST("vpsrad %x2, %1, %0"));
    case ZYDIS_MNEMONIC_VPSLLVD: return plain(form, HOST("vpsllvd %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPSLLVQ: return plain(form, HOST("vpsllvq %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPSRLVD: return plain(form, HOST("vpsrlvd %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPSRLVQ: return plain(form, HOST("vpsrlvq %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPSRAVD: return plain(form, HOST("vpsravd %2, %1, %0"));
    default: return nullptr;
  }
}

}  // namespace lbrsim::isa::simd
