// Moves of whole vectors and of single elements, broadcasts, and the gathering of sign bits.
#include "isa/simd/handlers.hpp"

namespace lbrsim::isa::simd {
namespace {

using enum Place;

using WholeMoves =
    RegistersAnd<into(xmm, aligned128), into(aligned128, xmm), into(xmm, memory128),
                 into(memory128, xmm), into(vex_xmm, aligned128), into(aligned128, vex_xmm),
                 into(vex_xmm, memory128), into(memory128, vex_xmm), into(ymm, aligned256),
                 into(aligned256, ymm), into(ymm, memory256), into(memory256, ymm)>;

template <Place gpr, Place memory>
using ElementMoves =
    Shapes<into(xmm, gpr), into(gpr, xmm), into(xmm, memory), into(memory, xmm), into(vex_xmm, gpr),
           into(gpr, vex_xmm), into(vex_xmm, memory), into(memory, vex_xmm)>;

using QuadStores = Shapes<into(memory64, xmm), into(memory64, vex_xmm)>;
using SignBits = Shapes<into(gpr32, xmm), into(gpr32, vex_xmm), into(gpr32, ymm)>;

Handler move_whole(const Form& form) {
  return plain<WholeMoves>(form, [](Vector, Vector b) { return b; });
}

// These two clear the rest of the destination.
Handler move_doubleword(const Form& form) {
  return plain<ElementMoves<gpr32, memory32>>(
      form, [](Vector, Vector b) { return Vector{lanes<u32>(b)[0]}; });
}

Handler move_quadword(const Form& form) {
  return plain<ElementMoves<gpr64, memory64>>(form, [](Vector, Vector b) { return Vector{b[0]}; });
}

Handler replace_low_quadword(const Form& form) {
  return plain<Double>(form, HOST("vmovsd %x2, %x1, %x0"));
}

Handler move_high_quadword(const Form& form) {
  if (is_memory(form.shape.destination)) {
    return plain<QuadStores>(form, [](Vector, Vector b) { return Vector{b[1]}; });
  }
  return plain<Double>(form, HOST("vmovlhps %x2, %x1, %x0"));
}

template <typename T>
constexpr unsigned kLanesInHalf = sizeof(HalfVector) / sizeof(T);

template <typename T>
Handler extract(const Form& form) {
  return plain(
      form, [](Vector, Vector b, u8 lane) { return Vector{lanes<T>(b)[lane % kLanesInHalf<T>]}; });
}

template <typename T>
Handler insert(Form& form) {
  form.immediate %= bytes_of(form.shape.destination) / sizeof(T);
  return plain(form, [](Vector a, Vector b, u8 lane) {
    auto result = lanes<T>(a);
    result[lane] = lanes<T>(b)[0];
    return std::bit_cast<Vector>(result);
  });
}

template <typename T>
u32 sign_bits(Vector vector) {
  u32 bits;
  if constexpr (sizeof(T) == 1) {
    asm("vpmovmskb %1, %0" : "=r"(bits) : "x"(vector));
  } else if constexpr (sizeof(T) == 4) {
    asm("vmovmskps %1, %0" : "=r"(bits) : "x"(vector));
  } else {
    asm("vmovmskpd %1, %0" : "=r"(bits) : "x"(vector));
  }
  return bits;
}

template <typename T>
Handler move_sign_bits(Form& form) {
  form.immediate = bytes_of(form.shape.second) / sizeof(T);
  return plain<SignBits>(
      form, [](Vector, Vector b, u8 count) { return Vector{sign_bits<T>(b) & (bit(count) - 1)}; });
}

}  // namespace

Handler bind_moves(Form& form) {
  const bool stores = is_memory(form.shape.destination);
  const bool uses_memory = stores || is_memory(form.shape.second);
  switch (form.mnemonic) {
    case ZYDIS_MNEMONIC_VMOVAPS:
    case ZYDIS_MNEMONIC_VMOVAPD:
    case ZYDIS_MNEMONIC_VMOVDQA:
    case ZYDIS_MNEMONIC_VMOVNTPS:
    case ZYDIS_MNEMONIC_VMOVNTPD:
    case ZYDIS_MNEMONIC_VMOVNTDQ:
    case ZYDIS_MNEMONIC_VMOVNTDQA: return move_whole(form.aligned());
    case ZYDIS_MNEMONIC_VMOVUPS:
    case ZYDIS_MNEMONIC_VMOVUPD:
    case ZYDIS_MNEMONIC_VMOVDQU:
    case ZYDIS_MNEMONIC_VLDDQU:
    case ZYDIS_MNEMONIC_VBROADCASTF128:
    case ZYDIS_MNEMONIC_VBROADCASTI128: return move_whole(form.unaligned());

    case ZYDIS_MNEMONIC_VMOVD: return move_doubleword(form);
    case ZYDIS_MNEMONIC_VMOVQ:
    case ZYDIS_MNEMONIC_MOVNTQ:
    case ZYDIS_MNEMONIC_MOVQ2DQ:
    case ZYDIS_MNEMONIC_MOVDQ2Q: return move_quadword(form);
    case ZYDIS_MNEMONIC_VMOVSS:
      return uses_memory ? move_doubleword(form) : plain(form, HOST("vmovss %x2, %x1, %x0"));
    case ZYDIS_MNEMONIC_VMOVSD:
      return uses_memory ? move_quadword(form) : replace_low_quadword(form);
    case ZYDIS_MNEMONIC_VMOVLPS:
    case ZYDIS_MNEMONIC_VMOVLPD: return stores ? move_quadword(form) : replace_low_quadword(form);
    case ZYDIS_MNEMONIC_VMOVHPS:
    case ZYDIS_MNEMONIC_VMOVHPD:
    case ZYDIS_MNEMONIC_VMOVLHPS: return move_high_quadword(form);
    case ZYDIS_MNEMONIC_VMOVHLPS: return plain<InRegisters>(form, HOST("vmovhlps %x2, %x1, %x0"));

    case ZYDIS_MNEMONIC_VMOVDDUP: return plain(form, HOST("vmovddup %2, %0"));
    case ZYDIS_MNEMONIC_VMOVSLDUP: return plain(form, HOST("vmovsldup %2, %0"));
    case ZYDIS_MNEMONIC_VMOVSHDUP: return plain(form, HOST("vmovshdup %2, %0"));
    case ZYDIS_MNEMONIC_VPBROADCASTB:
      return plain<Shapes<into(ymm, vex_xmm)>>(form, HOST("vpbroadcastb %x2, %0"));
    case ZYDIS_MNEMONIC_VPBROADCASTW: return plain(form, HOST("vpbroadcastw %x2, %0"));
    case ZYDIS_MNEMONIC_VBROADCASTSS:
    case ZYDIS_MNEMONIC_VPBROADCASTD: return plain(form, HOST("vpbroadcastd %x2, %0"));
    case ZYDIS_MNEMONIC_VBROADCASTSD:
    case ZYDIS_MNEMONIC_VPBROADCASTQ: return plain(form, HOST("vpbroadcastq %x2, %0"));

    case ZYDIS_MNEMONIC_VPEXTRB: return extract<u8>(form);
    case ZYDIS_MNEMONIC_VPEXTRW: return extract<u16>(form);
    case ZYDIS_MNEMONIC_VEXTRACTPS:
    case ZYDIS_MNEMONIC_VPEXTRD: return extract<u32>(form);
    case ZYDIS_MNEMONIC_VPEXTRQ: return extract<u64>(form);
    case ZYDIS_MNEMONIC_VEXTRACTF128:
    case ZYDIS_MNEMONIC_VEXTRACTI128:
      return plain(form, HOST_IMMEDIATE("vextracti128 $imm, %2, %x0"));

    case ZYDIS_MNEMONIC_VPINSRB: return insert<u8>(form);
    case ZYDIS_MNEMONIC_VPINSRW: return insert<u16>(form);
    case ZYDIS_MNEMONIC_VPINSRD: return insert<u32>(form);
    case ZYDIS_MNEMONIC_VPINSRQ: return insert<u64>(form);
    case ZYDIS_MNEMONIC_VINSERTPS:
      return plain(form, HOST_IMMEDIATE("vinsertps $imm, %x2, %x1, %x0"));
    case ZYDIS_MNEMONIC_VINSERTF128:
    case ZYDIS_MNEMONIC_VINSERTI128:
      return plain(form, HOST_IMMEDIATE("vinserti128 $imm, %x2, %1, %0"));

    case ZYDIS_MNEMONIC_VPMOVMSKB: return move_sign_bits<u8>(form);
    case ZYDIS_MNEMONIC_VMOVMSKPS: return move_sign_bits<u32>(form);
    case ZYDIS_MNEMONIC_VMOVMSKPD: return move_sign_bits<u64>(form);
    default: return nullptr;
  }
}

}  // namespace lbrsim::isa::simd
