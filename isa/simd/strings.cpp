// The string compares of SSE4.2.
#include <algorithm>

#include "isa/simd/handlers.hpp"

// As HOST_IMMEDIATE, with every register that one of these instructions uses without naming it.
#define HOST_STRING_COMPARE(mnemonic)                                                             \
  [](Vector a, Vector b, u8 immediate, i32 length_a, i32 length_b) {                              \
    Match match;                                                                                  \
    u64 scratch;                                                                                  \
    asm volatile(                                                                                 \
        SELECT_BY_IMMEDIATE(mnemonic " $imm, %x[b], %x[a]")                                       \
        : "=c"(match.index), "=Yz"(match.mask), "=@ccc"(match.carry), "=@ccz"(match.zero),        \
          "=@ccs"(match.sign), "=@cco"(match.overflow), [scratch] "=&r"(scratch)                  \
        : [a] "x"(a), [b] "x"(b), [immediate] "r"(u64{immediate}), "a"(length_a), "d"(length_b)); \
    return match;                                                                                 \
  }

namespace lbrsim::isa::simd {
namespace {

// An instruction gives the index or the mask.
struct Match {
  u32 index;
  HalfVector mask;
  bool carry, zero, sign, overflow;
};

// The sign of a length is ignored, and any beyond 16 means the whole vector.
template <typename T>
i32 length_in(const Cpu& cpu, Gpr gpr) {
  using Signed = std::make_signed_t<T>;
  return static_cast<i32>(std::clamp<Signed>(read_gpr<Signed>(cpu, gpr), -16, 16));
}

template <typename Kernel, typename Length>
void compare_strings(Cpu& cpu, const Op& op) {
  const Details details = details_of(op);
  const AnyOperands operands(cpu, op);
  const Match match = Kernel{}(operands.first, operands.second, details.immediate,
                               length_in<Length>(cpu, kRax), length_in<Length>(cpu, kRdx));
  const bool gives_index = details.shape.destination == Place::gpr32;
  AnyOperands::write(cpu, op, gives_index ? Vector{match.index} : zero_extended(match.mask));
  cpu.regs.flags = {.carry = match.carry,
                    .zero = match.zero,
                    .sign = match.sign,
                    .overflow = match.overflow,
                    .control = cpu.regs.flags.control};
}

template <typename Kernel>
Handler by_length_width(Form& form, Kernel) {
  form.unaligned();
  const auto& raw = form.instruction.info.raw;
  const bool wide = (form.is_vex() ? raw.vex.W : raw.rex.W) != 0;
  return wide ? then_next<compare_strings<Kernel, u64>> : then_next<compare_strings<Kernel, u32>>;
}

Handler index_to_ecx(Form& form, auto kernel) {
  form.shape.destination = Place::gpr32;
  form.op.operand[kDestination] = sizeof(u64) * kRcx;
  return by_length_width(form, kernel);
}

Handler mask_to_xmm0(Form& form, auto kernel) {
  form.op.operand[kDestination] = 0;
  return by_length_width(form, kernel);
}

}  // namespace

Handler bind_string_compares(Form& form) {
  switch (form.mnemonic) {
    case ZYDIS_MNEMONIC_VPCMPISTRI: return index_to_ecx(form, HOST_STRING_COMPARE("vpcmpistri"));
    case ZYDIS_MNEMONIC_VPCMPESTRI: return index_to_ecx(form, HOST_STRING_COMPARE("vpcmpestri"));
    case ZYDIS_MNEMONIC_VPCMPISTRM: return mask_to_xmm0(form, HOST_STRING_COMPARE("vpcmpistrm"));
    case ZYDIS_MNEMONIC_VPCMPESTRM: return mask_to_xmm0(form, HOST_STRING_COMPARE("vpcmpestrm"));
    default: return nullptr;
  }
}

}  // namespace lbrsim::isa::simd
