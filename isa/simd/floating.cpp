// Floating-point arithmetic and compares.
#include "isa/simd/handlers.hpp"

// As HOST, for an instruction that compares %[a] with %[b] and answers in ZF, PF and CF.
#define HOST_COMPARE(instruction)                                 \
  [](Vector a, Vector b) {                                        \
    bool zero, parity, carry;                                     \
    asm volatile(instruction                                      \
                 : "=@ccz"(zero), "=@ccp"(parity), "=@ccc"(carry) \
                 : [a] "x"(a), [b] "x"(b));                       \
    return as_flags(zero, parity, carry);                         \
  }

namespace lbrsim::isa::simd {
namespace {

using enum Place;

template <Place memory>
using Compares = Shapes<Shape{flags, xmm, xmm}, Shape{flags, xmm, memory},
                        Shape{flags, vex_xmm, vex_xmm}, Shape{flags, vex_xmm, memory}>;

// The legacy encodings have only the first 8 of the 32 predicates.
Form& with_predicate(Form& form) {
  if (!form.is_vex()) form.immediate %= 8;
  return form;
}

}  // namespace

Handler bind_float_arithmetic(Form& form) {
  switch (form.mnemonic) {
    case ZYDIS_MNEMONIC_VADDSS: return floating<Single>(form, HOST("vaddss %x2, %x1, %x0"));
    case ZYDIS_MNEMONIC_VADDSD: return floating<Double>(form, HOST("vaddsd %x2, %x1, %x0"));
    case ZYDIS_MNEMONIC_VADDPS: return floating(form, HOST("vaddps %2, %1, %0"));
    case ZYDIS_MNEMONIC_VADDPD: return floating(form, HOST("vaddpd %2, %1, %0"));
    case ZYDIS_MNEMONIC_VSUBSS: return floating<Single>(form, HOST("vsubss %x2, %x1, %x0"));
    case ZYDIS_MNEMONIC_VSUBSD: return floating<Double>(form, HOST("vsubsd %x2, %x1, %x0"));
    case ZYDIS_MNEMONIC_VSUBPS: return floating(form, HOST("vsubps %2, %1, %0"));
    case ZYDIS_MNEMONIC_VSUBPD: return floating(form, HOST("vsubpd %2, %1, %0"));
    case ZYDIS_MNEMONIC_VMULSS: return floating<Single>(form, HOST("vmulss %x2, %x1, %x0"));
    case ZYDIS_MNEMONIC_VMULSD: return floating<Double>(form, HOST("vmulsd %x2, %x1, %x0"));
    case ZYDIS_MNEMONIC_VMULPS: return floating(form, HOST("vmulps %2, %1, %0"));
    case ZYDIS_MNEMONIC_VMULPD: return floating(form, HOST("vmulpd %2, %1, %0"));
    case ZYDIS_MNEMONIC_VDIVSS: return floating<Single>(form, HOST("vdivss %x2, %x1, %x0"));
    case ZYDIS_MNEMONIC_VDIVSD: return floating<Double>(form, HOST("vdivsd %x2, %x1, %x0"));
    case ZYDIS_MNEMONIC_VDIVPS: return floating(form, HOST("vdivps %2, %1, %0"));
    case ZYDIS_MNEMONIC_VDIVPD: return floating(form, HOST("vdivpd %2, %1, %0"));

    case ZYDIS_MNEMONIC_VMINSS: return floating(form, HOST("vminss %x2, %x1, %x0"));
    case ZYDIS_MNEMONIC_VMINSD: return floating<Double>(form, HOST("vminsd %x2, %x1, %x0"));
    case ZYDIS_MNEMONIC_VMINPS: return floating(form, HOST("vminps %2, %1, %0"));
    case ZYDIS_MNEMONIC_VMINPD: return floating(form, HOST("vminpd %2, %1, %0"));
    case ZYDIS_MNEMONIC_VMAXSS: return floating(form, HOST("vmaxss %x2, %x1, %x0"));
    case ZYDIS_MNEMONIC_VMAXSD: return floating<Double>(form, HOST("vmaxsd %x2, %x1, %x0"));
    case ZYDIS_MNEMONIC_VMAXPS: return floating(form, HOST("vmaxps %2, %1, %0"));
    case ZYDIS_MNEMONIC_VMAXPD: return floating(form, HOST("vmaxpd %2, %1, %0"));

    case ZYDIS_MNEMONIC_VSQRTSS: return floating(form, HOST("vsqrtss %x2, %x1, %x0"));
    case ZYDIS_MNEMONIC_VSQRTSD: return floating<Double>(form, HOST("vsqrtsd %x2, %x1, %x0"));
    case ZYDIS_MNEMONIC_VSQRTPS: return floating(form, HOST("vsqrtps %2, %0"));
    case ZYDIS_MNEMONIC_VSQRTPD: return floating(form, HOST("vsqrtpd %2, %0"));
    // The low bits of these four estimates differ between makers of CPUs.
    case ZYDIS_MNEMONIC_VRCPSS: return plain(form, HOST("vrcpss %x2, %x1, %x0"));
    case ZYDIS_MNEMONIC_VRSQRTSS: return plain(form, HOST("vrsqrtss %x2, %x1, %x0"));
    case ZYDIS_MNEMONIC_VRCPPS: return plain(form, HOST("vrcpps %2, %0"));
    case ZYDIS_MNEMONIC_VRSQRTPS: return plain(form, HOST("vrsqrtps %2, %0"));

    case ZYDIS_MNEMONIC_VADDSUBPS: return floating(form, HOST("vaddsubps %2, %1, %0"));
    case ZYDIS_MNEMONIC_VADDSUBPD: return floating(form, HOST("vaddsubpd %2, %1, %0"));
    case ZYDIS_MNEMONIC_VHADDPS: return floating(form, HOST("vhaddps %2, %1, %0"));
    case ZYDIS_MNEMONIC_VHADDPD: return floating(form, HOST("vhaddpd %2, %1, %0"));
    case ZYDIS_MNEMONIC_VHSUBPS: return floating(form, HOST("vhsubps %2, %1, %0"));
    case ZYDIS_MNEMONIC_VHSUBPD: return floating(form, HOST("vhsubpd %2, %1, %0"));
    case ZYDIS_MNEMONIC_VDPPS: return floating(form, HOST_IMMEDIATE("vdpps $imm, %2, %1, %0"));
    case ZYDIS_MNEMONIC_VDPPD: return floating(form, HOST_IMMEDIATE("vdppd $imm, %x2, %x1, %x0"));

    case ZYDIS_MNEMONIC_VROUNDSS:
      return floating(form, HOST_IMMEDIATE("vroundss $imm, %x2, %x1, %x0"));
    case ZYDIS_MNEMONIC_VROUNDSD:
      return floating(form, HOST_IMMEDIATE("vroundsd $imm, %x2, %x1, %x0"));
    case ZYDIS_MNEMONIC_VROUNDPS: return floating(form, HOST_IMMEDIATE("vroundps $imm, %2, %0"));
    case ZYDIS_MNEMONIC_VROUNDPD: return floating(form, HOST_IMMEDIATE("vroundpd $imm, %2, %0"));
    default: return nullptr;
  }
}

Handler bind_float_compares(Form& form) {
  switch (form.mnemonic) {
    case ZYDIS_MNEMONIC_VCMPSS:
      return floating(with_predicate(form), HOST_IMMEDIATE("vcmpss $imm, %x2, %x1, %x0"));
    case ZYDIS_MNEMONIC_VCMPSD:
      return floating(with_predicate(form), HOST_IMMEDIATE("vcmpsd $imm, %x2, %x1, %x0"));
    case ZYDIS_MNEMONIC_VCMPPS:
      return floating(with_predicate(form), HOST_IMMEDIATE("vcmpps $imm, %2, %1, %0"));
    case ZYDIS_MNEMONIC_VCMPPD:
      return floating(with_predicate(form), HOST_IMMEDIATE("vcmppd $imm, %2, %1, %0"));

    case ZYDIS_MNEMONIC_VCOMISS:
      return floating<Compares<memory32>>(form.setting_flags(),
                                          HOST_COMPARE("vcomiss %x[b], %x[a]"));
    case ZYDIS_MNEMONIC_VUCOMISS:
      return floating<Compares<memory32>>(form.setting_flags(),
                                          HOST_COMPARE("vucomiss %x[b], %x[a]"));
    case ZYDIS_MNEMONIC_VCOMISD:
      return floating<Compares<memory64>>(form.setting_flags(),
                                          HOST_COMPARE("vcomisd %x[b], %x[a]"));
    case ZYDIS_MNEMONIC_VUCOMISD:
      return floating<Compares<memory64>>(form.setting_flags(),
                                          HOST_COMPARE("vucomisd %x[b], %x[a]"));
    default: return nullptr;
  }
}

}  // namespace lbrsim::isa::simd
