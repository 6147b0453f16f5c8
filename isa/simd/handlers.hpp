// Turns a kernel into a handler: read the sources, compute, write the destination.
//
// Every kernel gets one handler that finds its operands at run time. A kernel that programs use a
// lot also names the shapes that deserve a handler of their own.
#pragma once

#include "isa/simd/form.hpp"
#include "isa/simd/mxcsr.hpp"

namespace lbrsim::isa::simd {

template <Shape... shapes>
struct Shapes {};

// The common case, in which the first source is of the same kind as the destination.
constexpr Shape into(Place destination, Place second) {
  return {destination, is_vector_register(destination) ? destination : Place::none, second};
}

template <Shape... more>
using RegistersAnd = Shapes<into(Place::xmm, Place::xmm), into(Place::vex_xmm, Place::vex_xmm),
                            into(Place::ymm, Place::ymm), more...>;

using InRegisters = RegistersAnd<>;
using Packed =
    RegistersAnd<into(Place::xmm, Place::aligned128), into(Place::vex_xmm, Place::memory128),
                 into(Place::ymm, Place::memory256)>;

template <Place memory>
using Scalar = Shapes<into(Place::xmm, Place::xmm), into(Place::xmm, memory),
                      into(Place::vex_xmm, Place::vex_xmm), into(Place::vex_xmm, memory)>;
using Single = Scalar<Place::memory32>;
using Double = Scalar<Place::memory64>;

template <Shape shape>
struct FixedOperands {
  FixedOperands(Cpu& cpu, const Op& op)
      : second(read_place<shape.second>(cpu, op, op.operand[kSecond])),
        first(read_place<shape.first>(cpu, op, op.operand[kFirst])) {}

  static Vector third(Cpu& cpu, const Op& op) {
    return read_place<shape.first>(cpu, op, details_of(op).third);
  }

  static void write(Cpu& cpu, const Op& op, Vector result) {
    write_place<shape.destination>(cpu, op, op.operand[kDestination], result);
  }

  Vector second;  // Read first, so that nothing has to be saved around a miss in the TLB.
  Vector first;
};

// The same for the shape in the Op.
struct AnyOperands {
  AnyOperands(Cpu& cpu, const Op& op);
  static Vector third(Cpu& cpu, const Op& op);
  static void write(Cpu& cpu, const Op& op, Vector result);

  Vector first;
  Vector second;
};

template <typename Kernel, bool uses_mxcsr, typename Operands>
void operate(Cpu& cpu, const Op& op) {
  const Operands operands(cpu, op);
  const auto compute = [&](auto... more) {
    if constexpr (uses_mxcsr) {
      return compute_under_mxcsr<Kernel>(cpu, op, operands.first, operands.second, more...);
    } else {
      return Kernel{}(operands.first, operands.second, more...);
    }
  };
  if constexpr (requires(Vector v) { Kernel{}(v, v); }) {
    Operands::write(cpu, op, compute());
  } else if constexpr (requires(Vector v) { Kernel{}(v, v, v); }) {
    Operands::write(cpu, op, compute(Operands::third(cpu, op)));
  } else {
    Operands::write(cpu, op, compute(details_of(op).immediate));
  }
}

template <typename Kernel, bool uses_mxcsr, Shape... hot>
Handler by_shape([[maybe_unused]] Shape shape, Shapes<hot...>) {
  Handler handler = then_next<operate<Kernel, uses_mxcsr, AnyOperands>>;
  ((handler = shape == hot ? then_next<operate<Kernel, uses_mxcsr, FixedOperands<hot>>> : handler),
   ...);
  return handler;
}

// For a kernel that MXCSR has no bearing on.
template <typename Hot = Shapes<>, typename Kernel>
Handler plain(const Form& form, Kernel) {
  return by_shape<Kernel, false>(form.shape, Hot{});
}

// For one that rounds or can raise floating-point exceptions. It must be volatile asm.
template <typename Hot = Shapes<>, typename Kernel>
Handler floating(const Form& form, Kernel) {
  return by_shape<Kernel, true>(form.shape, Hot{});
}

// For one that makes its result from all of the first source, followed by all of the second.
template <typename Kernel>
Handler narrowing_both(const Form& form, Kernel kernel) {
  if (!form.is_mmx()) return plain(form, kernel);
  return plain(form, [](Vector a, Vector b) {
    const Vector both{a[0], b[0]};
    return Kernel{}(both, both);
  });
}

}  // namespace lbrsim::isa::simd
