// Fused multiply-add. The digits say which of the three operands are multiplied and which is added.
#include "isa/simd/handlers.hpp"

namespace lbrsim::isa::simd {
namespace {

// What the C library's mathematics is made of.
using VexDouble =
    Shapes<into(Place::vex_xmm, Place::vex_xmm), into(Place::vex_xmm, Place::memory64)>;

template <typename Hot = Shapes<>>
Handler fused(Form& form, auto kernel) {
  form.third = form.op.operand[kDestination];
  return floating<Hot>(form, kernel);
}

}  // namespace

Handler bind_fused_multiply_add(Form& form) {
  switch (form.mnemonic) {
    case ZYDIS_MNEMONIC_VFMADD132SS: return fused(form, HOST_TERNARY("vfmadd132ss %x2, %x1, %x0"));
    case ZYDIS_MNEMONIC_VFMADD213SS: return fused(form, HOST_TERNARY("vfmadd213ss %x2, %x1, %x0"));
    case ZYDIS_MNEMONIC_VFMADD231SS: return fused(form, HOST_TERNARY("vfmadd231ss %x2, %x1, %x0"));
    case ZYDIS_MNEMONIC_VFMADD132SD:
      return fused<VexDouble>(form, HOST_TERNARY("vfmadd132sd %x2, %x1, %x0"));
    case ZYDIS_MNEMONIC_VFMADD213SD:
      return fused<VexDouble>(form, HOST_TERNARY("vfmadd213sd %x2, %x1, %x0"));
    case ZYDIS_MNEMONIC_VFMADD231SD:
      return fused<VexDouble>(form, HOST_TERNARY("vfmadd231sd %x2, %x1, %x0"));
    case ZYDIS_MNEMONIC_VFMADD132PS: return fused(form, HOST_TERNARY("vfmadd132ps %2, %1, %0"));
    case ZYDIS_MNEMONIC_VFMADD213PS: return fused(form, HOST_TERNARY("vfmadd213ps %2, %1, %0"));
    case ZYDIS_MNEMONIC_VFMADD231PS: return fused(form, HOST_TERNARY("vfmadd231ps %2, %1, %0"));
    case ZYDIS_MNEMONIC_VFMADD132PD: return fused(form, HOST_TERNARY("vfmadd132pd %2, %1, %0"));
    case ZYDIS_MNEMONIC_VFMADD213PD: return fused(form, HOST_TERNARY("vfmadd213pd %2, %1, %0"));
    case ZYDIS_MNEMONIC_VFMADD231PD: return fused(form, HOST_TERNARY("vfmadd231pd %2, %1, %0"));

    case ZYDIS_MNEMONIC_VFMSUB132SS: return fused(form, HOST_TERNARY("vfmsub132ss %x2, %x1, %x0"));
    case ZYDIS_MNEMONIC_VFMSUB213SS: return fused(form, HOST_TERNARY("vfmsub213ss %x2, %x1, %x0"));
    case ZYDIS_MNEMONIC_VFMSUB231SS: return fused(form, HOST_TERNARY("vfmsub231ss %x2, %x1, %x0"));
    case ZYDIS_MNEMONIC_VFMSUB132SD:
      return fused<VexDouble>(form, HOST_TERNARY("vfmsub132sd %x2, %x1, %x0"));
    case ZYDIS_MNEMONIC_VFMSUB213SD:
      return fused<VexDouble>(form, HOST_TERNARY("vfmsub213sd %x2, %x1, %x0"));
    case ZYDIS_MNEMONIC_VFMSUB231SD:
      return fused<VexDouble>(form, HOST_TERNARY("vfmsub231sd %x2, %x1, %x0"));
    case ZYDIS_MNEMONIC_VFMSUB132PS: return fused(form, HOST_TERNARY("vfmsub132ps %2, %1, %0"));
    case ZYDIS_MNEMONIC_VFMSUB213PS: return fused(form, HOST_TERNARY("vfmsub213ps %2, %1, %0"));
    case ZYDIS_MNEMONIC_VFMSUB231PS: return fused(form, HOST_TERNARY("vfmsub231ps %2, %1, %0"));
    case ZYDIS_MNEMONIC_VFMSUB132PD: return fused(form, HOST_TERNARY("vfmsub132pd %2, %1, %0"));
    case ZYDIS_MNEMONIC_VFMSUB213PD: return fused(form, HOST_TERNARY("vfmsub213pd %2, %1, %0"));
    case ZYDIS_MNEMONIC_VFMSUB231PD: return fused(form, HOST_TERNARY("vfmsub231pd %2, %1, %0"));

    case ZYDIS_MNEMONIC_VFNMADD132SS:
      return fused(form, HOST_TERNARY("vfnmadd132ss %x2, %x1, %x0"));
    case ZYDIS_MNEMONIC_VFNMADD213SS:
      return fused(form, HOST_TERNARY("vfnmadd213ss %x2, %x1, %x0"));
    case ZYDIS_MNEMONIC_VFNMADD231SS:
      return fused(form, HOST_TERNARY("vfnmadd231ss %x2, %x1, %x0"));
    case ZYDIS_MNEMONIC_VFNMADD132SD:
      return fused<VexDouble>(form, HOST_TERNARY("vfnmadd132sd %x2, %x1, %x0"));
    case ZYDIS_MNEMONIC_VFNMADD213SD:
      return fused<VexDouble>(form, HOST_TERNARY("vfnmadd213sd %x2, %x1, %x0"));
    case ZYDIS_MNEMONIC_VFNMADD231SD:
      return fused<VexDouble>(form, HOST_TERNARY("vfnmadd231sd %x2, %x1, %x0"));
    case ZYDIS_MNEMONIC_VFNMADD132PS: return fused(form, HOST_TERNARY("vfnmadd132ps %2, %1, %0"));
    case ZYDIS_MNEMONIC_VFNMADD213PS: return fused(form, HOST_TERNARY("vfnmadd213ps %2, %1, %0"));
    case ZYDIS_MNEMONIC_VFNMADD231PS: return fused(form, HOST_TERNARY("vfnmadd231ps %2, %1, %0"));
    case ZYDIS_MNEMONIC_VFNMADD132PD: return fused(form, HOST_TERNARY("vfnmadd132pd %2, %1, %0"));
    case ZYDIS_MNEMONIC_VFNMADD213PD: return fused(form, HOST_TERNARY("vfnmadd213pd %2, %1, %0"));
    case ZYDIS_MNEMONIC_VFNMADD231PD: return fused(form, HOST_TERNARY("vfnmadd231pd %2, %1, %0"));

    case ZYDIS_MNEMONIC_VFNMSUB132SS:
      return fused(form, HOST_TERNARY("vfnmsub132ss %x2, %x1, %x0"));
    case ZYDIS_MNEMONIC_VFNMSUB213SS:
      return fused(form, HOST_TERNARY("vfnmsub213ss %x2, %x1, %x0"));
    case ZYDIS_MNEMONIC_VFNMSUB231SS:
      return fused(form, HOST_TERNARY("vfnmsub231ss %x2, %x1, %x0"));
    case ZYDIS_MNEMONIC_VFNMSUB132SD:
      return fused(form, HOST_TERNARY("vfnmsub132sd %x2, %x1, %x0"));
    case ZYDIS_MNEMONIC_VFNMSUB213SD:
      return fused(form, HOST_TERNARY("vfnmsub213sd %x2, %x1, %x0"));
    case ZYDIS_MNEMONIC_VFNMSUB231SD:
      return fused(form, HOST_TERNARY("vfnmsub231sd %x2, %x1, %x0"));
    case ZYDIS_MNEMONIC_VFNMSUB132PS: return fused(form, HOST_TERNARY("vfnmsub132ps %2, %1, %0"));
    case ZYDIS_MNEMONIC_VFNMSUB213PS: return fused(form, HOST_TERNARY("vfnmsub213ps %2, %1, %0"));
    case ZYDIS_MNEMONIC_VFNMSUB231PS: return fused(form, HOST_TERNARY("vfnmsub231ps %2, %1, %0"));
    case ZYDIS_MNEMONIC_VFNMSUB132PD: return fused(form, HOST_TERNARY("vfnmsub132pd %2, %1, %0"));
    case ZYDIS_MNEMONIC_VFNMSUB213PD: return fused(form, HOST_TERNARY("vfnmsub213pd %2, %1, %0"));
    case ZYDIS_MNEMONIC_VFNMSUB231PD: return fused(form, HOST_TERNARY("vfnmsub231pd %2, %1, %0"));

    case ZYDIS_MNEMONIC_VFMADDSUB132PS:
      return fused(form, HOST_TERNARY("vfmaddsub132ps %2, %1, %0"));
    case ZYDIS_MNEMONIC_VFMADDSUB213PS:
      return fused(form, HOST_TERNARY("vfmaddsub213ps %2, %1, %0"));
    case ZYDIS_MNEMONIC_VFMADDSUB231PS:
      return fused(form, HOST_TERNARY("vfmaddsub231ps %2, %1, %0"));
    case ZYDIS_MNEMONIC_VFMADDSUB132PD:
      return fused(form, HOST_TERNARY("vfmaddsub132pd %2, %1, %0"));
    case ZYDIS_MNEMONIC_VFMADDSUB213PD:
      return fused(form, HOST_TERNARY("vfmaddsub213pd %2, %1, %0"));
    case ZYDIS_MNEMONIC_VFMADDSUB231PD:
      return fused(form, HOST_TERNARY("vfmaddsub231pd %2, %1, %0"));

    case ZYDIS_MNEMONIC_VFMSUBADD132PS:
      return fused(form, HOST_TERNARY("vfmsubadd132ps %2, %1, %0"));
    case ZYDIS_MNEMONIC_VFMSUBADD213PS:
      return fused(form, HOST_TERNARY("vfmsubadd213ps %2, %1, %0"));
    case ZYDIS_MNEMONIC_VFMSUBADD231PS:
      return fused(form, HOST_TERNARY("vfmsubadd231ps %2, %1, %0"));
    case ZYDIS_MNEMONIC_VFMSUBADD132PD:
      return fused(form, HOST_TERNARY("vfmsubadd132pd %2, %1, %0"));
    case ZYDIS_MNEMONIC_VFMSUBADD213PD:
      return fused(form, HOST_TERNARY("vfmsubadd213pd %2, %1, %0"));
    case ZYDIS_MNEMONIC_VFMSUBADD231PD:
      return fused(form, HOST_TERNARY("vfmsubadd231pd %2, %1, %0"));
    default: return nullptr;
  }
}

}  // namespace lbrsim::isa::simd
