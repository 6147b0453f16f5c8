// Rearranging elements: interleaving, packing, widening, permuting and blending.
#include "isa/simd/handlers.hpp"

namespace lbrsim::isa::simd {
namespace {

// An MMX register is repeated, so its upper half is interleaved in the second quadword.
template <typename Kernel>
Handler unpack_high(const Form& form, Kernel kernel) {
  if (!form.is_mmx()) return plain<InRegisters>(form, kernel);
  return plain(form, [](Vector a, Vector b) { return Vector{Kernel{}(a, b)[1]}; });
}

template <typename Kernel>
Handler align_bytes(const Form& form, Kernel kernel) {
  if (!form.is_mmx()) return plain(form, kernel);
  return plain(form, [](Vector a, Vector b, u8 count) {
    return Kernel{}(Vector{}, Vector{b[0], a[0]}, count);
  });
}

// vpermilps and vpermilpd choose by an immediate or by a vector.
Handler permute_in_halves(const Form& form, auto by_immediate, auto by_vector) {
  return form.instruction.is_immediate(2) ? plain(form, by_immediate) : plain(form, by_vector);
}

}  // namespace

Handler bind_packing(Form& form) {
  switch (form.mnemonic) {
    case ZYDIS_MNEMONIC_VPUNPCKLBW: return plain<InRegisters>(form, HOST("vpunpcklbw %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPUNPCKLWD: return plain<InRegisters>(form, HOST("vpunpcklwd %2, %1, %0"));
    case ZYDIS_MNEMONIC_VUNPCKLPS:
    case ZYDIS_MNEMONIC_VPUNPCKLDQ: return plain<InRegisters>(form, HOST("vpunpckldq %2, %1, %0"));
    case ZYDIS_MNEMONIC_VUNPCKLPD:
    case ZYDIS_MNEMONIC_VPUNPCKLQDQ: return plain<Packed>(form, HOST("vpunpcklqdq %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPUNPCKHBW: return unpack_high(form, HOST("vpunpckhbw %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPUNPCKHWD: return unpack_high(form, HOST("vpunpckhwd %2, %1, %0"));
    case ZYDIS_MNEMONIC_VUNPCKHPS:
    case ZYDIS_MNEMONIC_VPUNPCKHDQ: return unpack_high(form, HOST("vpunpckhdq %2, %1, %0"));
    case ZYDIS_MNEMONIC_VUNPCKHPD:
    case ZYDIS_MNEMONIC_VPUNPCKHQDQ:
      return plain<InRegisters>(form, HOST("vpunpckhqdq %2, %1, %0"));

    case ZYDIS_MNEMONIC_VPACKSSWB: return narrowing_both(form, HOST("vpacksswb %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPACKSSDW: return narrowing_both(form, HOST("vpackssdw %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPACKUSWB: return narrowing_both(form, HOST("vpackuswb %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPACKUSDW: return plain(form, HOST("vpackusdw %2, %1, %0"));

    case ZYDIS_MNEMONIC_VPMOVSXBW: return plain(form, HOST("vpmovsxbw %x2, %0"));
    case ZYDIS_MNEMONIC_VPMOVSXBD: return plain(form, HOST("vpmovsxbd %x2, %0"));
    case ZYDIS_MNEMONIC_VPMOVSXBQ: return plain(form, HOST("vpmovsxbq %x2, %0"));
    case ZYDIS_MNEMONIC_VPMOVSXWD: return plain(form, HOST("vpmovsxwd %x2, %0"));
    case ZYDIS_MNEMONIC_VPMOVSXWQ: return plain(form, HOST("vpmovsxwq %x2, %0"));
    case ZYDIS_MNEMONIC_VPMOVSXDQ: return plain(form, HOST("vpmovsxdq %x2, %0"));
    case ZYDIS_MNEMONIC_VPMOVZXBW: return plain(form, HOST("vpmovzxbw %x2, %0"));
    case ZYDIS_MNEMONIC_VPMOVZXBD: return plain(form, HOST("vpmovzxbd %x2, %0"));
    case ZYDIS_MNEMONIC_VPMOVZXBQ: return plain(form, HOST("vpmovzxbq %x2, %0"));
    case ZYDIS_MNEMONIC_VPMOVZXWD: return plain(form, HOST("vpmovzxwd %x2, %0"));
    case ZYDIS_MNEMONIC_VPMOVZXWQ: return plain(form, HOST("vpmovzxwq %x2, %0"));
    case ZYDIS_MNEMONIC_VPMOVZXDQ: return plain(form, HOST("vpmovzxdq %x2, %0"));
    default: return nullptr;
  }
}

Handler bind_shuffles(Form& form) {
  switch (form.mnemonic) {
    case ZYDIS_MNEMONIC_VPSHUFB: return plain<Packed>(form, HOST("vpshufb %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPSHUFD:
      return plain<InRegisters>(form, HOST_IMMEDIATE("vpshufd $imm, %2, %0"));
    case ZYDIS_MNEMONIC_PSHUFW:
    case ZYDIS_MNEMONIC_VPSHUFLW: return plain(form, HOST_IMMEDIATE("vpshuflw $imm, %2, %0"));
    case ZYDIS_MNEMONIC_VPSHUFHW: return plain(form, HOST_IMMEDIATE("vpshufhw $imm, %2, %0"));
    case ZYDIS_MNEMONIC_VPSLLDQ: return plain(form, HOST_IMMEDIATE("vpslldq $imm, %2, %0"));
    case ZYDIS_MNEMONIC_VPSRLDQ: return plain(form, HOST_IMMEDIATE("vpsrldq $imm, %2, %0"));
    case ZYDIS_MNEMONIC_VSHUFPS: return plain(form, HOST_IMMEDIATE("vshufps $imm, %2, %1, %0"));
    case ZYDIS_MNEMONIC_VSHUFPD: return plain(form, HOST_IMMEDIATE("vshufpd $imm, %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPALIGNR:
      return align_bytes(form, HOST_IMMEDIATE("vpalignr $imm, %2, %1, %0"));

    case ZYDIS_MNEMONIC_VPERMILPS:
      return permute_in_halves(form, HOST_IMMEDIATE("vpermilps $imm, %2, %0"),
                               HOST("vpermilps %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPERMILPD:
      return permute_in_halves(form, HOST_IMMEDIATE("vpermilpd $imm, %2, %0"),
                               HOST("vpermilpd %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPERMPS:
    case ZYDIS_MNEMONIC_VPERMD: return plain(form, HOST("vpermd %2, %1, %0"));
    case ZYDIS_MNEMONIC_VPERMPD:
    case ZYDIS_MNEMONIC_VPERMQ: return plain(form, HOST_IMMEDIATE("vpermq $imm, %2, %0"));
    case ZYDIS_MNEMONIC_VPERM2F128:
    case ZYDIS_MNEMONIC_VPERM2I128:
      return plain(form, HOST_IMMEDIATE("vperm2i128 $imm, %2, %1, %0"));

    case ZYDIS_MNEMONIC_VPBLENDW: return plain(form, HOST_IMMEDIATE("vpblendw $imm, %2, %1, %0"));
    case ZYDIS_MNEMONIC_VBLENDPS:
    case ZYDIS_MNEMONIC_VPBLENDD: return plain(form, HOST_IMMEDIATE("vpblendd $imm, %2, %1, %0"));
    case ZYDIS_MNEMONIC_VBLENDPD: return plain(form, HOST_IMMEDIATE("vblendpd $imm, %2, %1, %0"));
    // The legacy encodings take their mask from xmm0, which is what Form::third starts as.
    case ZYDIS_MNEMONIC_VPBLENDVB: return plain(form, HOST_TERNARY("vpblendvb %0, %2, %1, %0"));
    case ZYDIS_MNEMONIC_VBLENDVPS: return plain(form, HOST_TERNARY("vblendvps %0, %2, %1, %0"));
    case ZYDIS_MNEMONIC_VBLENDVPD: return plain(form, HOST_TERNARY("vblendvpd %0, %2, %1, %0"));
    default: return nullptr;
  }
}

}  // namespace lbrsim::isa::simd
