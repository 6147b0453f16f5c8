#include "isa/simd/handlers.hpp"

#include <utility>

namespace lbrsim::isa::simd {
namespace {

using enum Place;

struct Access {
  Vector (*read)(Cpu&, const Op&, u8);
  void (*write)(Cpu&, const Op&, u8, Vector);
};

constexpr auto kAccess = []<unsigned... place>(std::integer_sequence<unsigned, place...>) {
  return std::array{Access{read_place<Place{place}>, write_place<Place{place}>}...};
}
(std::make_integer_sequence<unsigned, kPlaces>{});

// Most operands are vector registers, and testing for those is cheaper than an indirect call.
Vector read_any(Place place, Cpu& cpu, const Op& op, u8 reg) {
  if (place == xmm || place == vex_xmm) return read_place<xmm>(cpu, op, reg);
  if (place == ymm) return read_place<ymm>(cpu, op, reg);
  return kAccess[static_cast<unsigned>(place)].read(cpu, op, reg);
}

void write_any(Place place, Cpu& cpu, const Op& op, u8 reg, Vector result) {
  if (place == xmm) return write_place<xmm>(cpu, op, reg, result);
  if (place == vex_xmm) return write_place<vex_xmm>(cpu, op, reg, result);
  if (place == ymm) return write_place<ymm>(cpu, op, reg, result);
  kAccess[static_cast<unsigned>(place)].write(cpu, op, reg, result);
}

}  // namespace

[[gnu::flatten]] AnyOperands::AnyOperands(Cpu& cpu, const Op& op)
    : first(read_any(details_of(op).shape.first, cpu, op, op.operand[kFirst])),
      second(read_any(details_of(op).shape.second, cpu, op, op.operand[kSecond])) {}

Vector AnyOperands::third(Cpu& cpu, const Op& op) {
  return read_any(details_of(op).shape.first, cpu, op, details_of(op).third);
}

void AnyOperands::write(Cpu& cpu, const Op& op, Vector result) {
  const Shape shape = details_of(op).shape;
  write_any(shape.destination, cpu, op, op.operand[kDestination], result);
  if (shape.second == mmx) enter_mmx_mode(cpu.regs.x87);
}

}  // namespace lbrsim::isa::simd
