#include "isa/simd/places.hpp"

#include <utility>

namespace lbrsim::isa::simd {
namespace {

struct Access {
  Vector (*read)(Cpu&, const Op&, u8);
  void (*write)(Cpu&, const Op&, u8, Vector);
};

constexpr auto kAccess = []<unsigned... place>(std::integer_sequence<unsigned, place...>) {
  return std::array{Access{read_place<Place{place}>, write_place<Place{place}>}...};
}
(std::make_integer_sequence<unsigned, kPlaces>{});

}  // namespace

void check_mmx_usable(const Cpu& cpu, const Op& op) {
  constexpr u16 kExceptions = 0x3F;
  const X87State& x87 = cpu.regs.x87;
  if ((x87.status & ~x87.control & kExceptions) != 0) raise(op, vectors::kX87Error);
}

Vector read_place(Place place, Cpu& cpu, const Op& op, u8 reg) {
  return kAccess[static_cast<unsigned>(place)].read(cpu, op, reg);
}

void write_place(Place place, Cpu& cpu, const Op& op, u8 reg, Vector result) {
  kAccess[static_cast<unsigned>(place)].write(cpu, op, reg, result);
}

}  // namespace lbrsim::isa::simd
