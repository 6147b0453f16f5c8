// Conversions between integers and the three sizes of floating-point number.
#include "isa/simd/handlers.hpp"

// As HOST, with a general register of the type of `integer` as %2 or as %0.
#define HOST_FROM_INTEGER(instruction)                               \
  [](Vector a, auto integer) {                                       \
    Vector result;                                                   \
    asm volatile(instruction : "=x"(result) : "x"(a), "r"(integer)); \
    return result;                                                   \
  }

#define HOST_TO_INTEGER(instruction)                    \
  [](auto integer, Vector b) {                          \
    asm volatile(instruction : "=r"(integer) : "x"(b)); \
    return Vector{integer};                             \
  }

namespace lbrsim::isa::simd {
namespace {

using enum Place;

template <typename T>
constexpr Place kGpr = sizeof(T) == 8 ? gpr64 : gpr32;

template <typename Kernel>
Handler from_integer(const Form& form, Kernel) {
  return by_width<32>(8 * bytes_of(form.shape.second), [&]<typename T>() {
    return floating<Shapes<into(xmm, kGpr<T>), into(vex_xmm, kGpr<T>)>>(
        form, [](Vector a, Vector b) { return Kernel{}(a, low_part<T>(b)); });
  });
}

template <typename Kernel>
Handler to_integer(const Form& form, Kernel) {
  return by_width<32>(8 * bytes_of(form.shape.destination), [&]<typename T>() {
    return floating<Shapes<into(kGpr<T>, xmm), into(kGpr<T>, vex_xmm)>>(
        form, [](Vector, Vector b) { return Kernel{}(T{}, b); });
  });
}

// Converts the low quadword only: the rest of the source must raise no exception.
template <typename Kernel>
Handler from_quadword(const Form& form, Kernel) {
  return floating(form, [](Vector a, Vector b) { return Kernel{}(a, repeated(b[0])); });
}

template <typename Kernel>
Handler widen(const Form& form, Kernel kernel) {
  return form.is_256() ? floating(form, kernel) : from_quadword(form, kernel);
}

template <typename Kernel>
Handler keep_size(const Form& form, Kernel kernel) {
  return form.is_mmx() ? from_quadword(form, kernel) : floating(form, kernel);
}

// 128 bits make only a quadword, and the rest of the destination is cleared.
template <typename Kernel>
Handler narrow(const Form& form, Kernel kernel) {
  if (form.is_256()) return floating(form, kernel);
  return floating(form, [](Vector a, Vector b) { return Vector{Kernel{}(a, b)[0]}; });
}

template <typename Kernel>
Handler into_low_quadword(const Form& form, Kernel) {
  return floating(form, [](Vector a, Vector b) { return Vector{Kernel{}(a, b)[0], a[1]}; });
}

constexpr auto kToHalf = HOST_IMMEDIATE("vcvtps2ph $imm, %2, %x0");

// vcvtps2ph never flushes to zero, which is how an exact underflow is noticed. So this also scales
// the results, exactly, to where they are tiny in single precision if they are in half.
constexpr auto kToHalfShowingTiny = [](Vector a, Vector b, u8 rounding) {
  const Vector halves = kToHalf(a, b, rounding);
  const Vector singles = HOST("vcvtph2ps %x2, %0")(a, halves);
  HOST("vmulps %2, %1, %0")(singles, repeated(0x1p-112F));
  return halves;
};

// The one conversion that can store. A store that faults must leave MXCSR's flags as they were.
void convert_to_half_precision(Cpu& cpu, const Op& op) {
  const Details details = details_of(op);
  if (is_memory(details.shape.destination)) {
    cpu.check_writable(op, cpu.address(op), bytes_of(details.shape.destination));
  }
  const AnyOperands operands(cpu, op);
  const auto compute = [&]<typename Kernel>(Kernel) {
    return compute_under_mxcsr<Kernel>(cpu, op, operands.first, operands.second, details.immediate);
  };
  const bool traps_underflow = (mxcsr::unmasked(cpu.regs.mxcsr) & mxcsr::kUnderflow) != 0;
  const Vector result = traps_underflow ? compute(kToHalfShowingTiny) : compute(kToHalf);
  AnyOperands::write(cpu, op, details.shape.second == ymm ? result : Vector{result[0]});
}

}  // namespace

Handler bind_conversions(Form& form) {
  switch (form.mnemonic) {
    case ZYDIS_MNEMONIC_VCVTSI2SS:
      return from_integer(form, HOST_FROM_INTEGER("vcvtsi2ss %2, %x1, %x0"));
    case ZYDIS_MNEMONIC_VCVTSI2SD:
      return from_integer(form, HOST_FROM_INTEGER("vcvtsi2sd %2, %x1, %x0"));
    case ZYDIS_MNEMONIC_VCVTSS2SI: return to_integer(form, HOST_TO_INTEGER("vcvtss2si %x1, %0"));
    case ZYDIS_MNEMONIC_VCVTSD2SI: return to_integer(form, HOST_TO_INTEGER("vcvtsd2si %x1, %0"));
    case ZYDIS_MNEMONIC_VCVTTSS2SI: return to_integer(form, HOST_TO_INTEGER("vcvttss2si %x1, %0"));
    case ZYDIS_MNEMONIC_VCVTTSD2SI: return to_integer(form, HOST_TO_INTEGER("vcvttsd2si %x1, %0"));
    case ZYDIS_MNEMONIC_VCVTSS2SD: return floating<Single>(form, HOST("vcvtss2sd %x2, %x1, %x0"));
    case ZYDIS_MNEMONIC_VCVTSD2SS: return floating<Double>(form, HOST("vcvtsd2ss %x2, %x1, %x0"));

    case ZYDIS_MNEMONIC_CVTPI2PS: return into_low_quadword(form, HOST("vcvtdq2ps %2, %0"));
    case ZYDIS_MNEMONIC_VCVTDQ2PS: return floating(form, HOST("vcvtdq2ps %2, %0"));
    case ZYDIS_MNEMONIC_CVTPS2PI:
    case ZYDIS_MNEMONIC_VCVTPS2DQ: return keep_size(form, HOST("vcvtps2dq %2, %0"));
    case ZYDIS_MNEMONIC_CVTTPS2PI:
    case ZYDIS_MNEMONIC_VCVTTPS2DQ: return keep_size(form, HOST("vcvttps2dq %2, %0"));

    case ZYDIS_MNEMONIC_CVTPI2PD:
    case ZYDIS_MNEMONIC_VCVTDQ2PD: return plain(form, HOST("vcvtdq2pd %x2, %0"));
    case ZYDIS_MNEMONIC_VCVTPS2PD: return widen(form, HOST("vcvtps2pd %x2, %0"));
    case ZYDIS_MNEMONIC_VCVTPH2PS: return widen(form, HOST("vcvtph2ps %x2, %0"));

    case ZYDIS_MNEMONIC_CVTPD2PI:
    case ZYDIS_MNEMONIC_VCVTPD2DQ: return narrow(form, HOST("vcvtpd2dq %2, %x0"));
    case ZYDIS_MNEMONIC_CVTTPD2PI:
    case ZYDIS_MNEMONIC_VCVTTPD2DQ: return narrow(form, HOST("vcvttpd2dq %2, %x0"));
    case ZYDIS_MNEMONIC_VCVTPD2PS: return narrow(form, HOST("vcvtpd2ps %2, %x0"));
    case ZYDIS_MNEMONIC_VCVTPS2PH: return then_next<convert_to_half_precision>;
    default: return nullptr;
  }
}

}  // namespace lbrsim::isa::simd
