#include "isa/families.hpp"
#include "isa/simd/handlers.hpp"

namespace lbrsim::isa {
namespace simd {
namespace {

// The mnemonic does not tell: movsd and cmpsd are also string instructions.
bool is_in_vector_extension(const Instruction& instruction) {
  switch (instruction.info.meta.isa_ext) {
    case ZYDIS_ISA_EXT_MMX:
    case ZYDIS_ISA_EXT_SSE:
    case ZYDIS_ISA_EXT_SSE2:
    case ZYDIS_ISA_EXT_SSE3:
    case ZYDIS_ISA_EXT_SSSE3:
    case ZYDIS_ISA_EXT_SSE4:
    case ZYDIS_ISA_EXT_AVX:
    case ZYDIS_ISA_EXT_AVX2:
    case ZYDIS_ISA_EXT_AVX2GATHER:
    case ZYDIS_ISA_EXT_F16C:
    case ZYDIS_ISA_EXT_FMA: return true;
    default: return false;
  }
}

constexpr std::array kVectorFamilies{
    bind_moves,       bind_integer_arithmetic, bind_integer_compares, bind_logic,
    bind_packing,     bind_shuffles,           bind_float_arithmetic, bind_float_compares,
    bind_conversions, bind_fused_multiply_add, bind_string_compares,  bind_masked_accesses,
    bind_state,
};

}  // namespace

AnyOperands::AnyOperands(Cpu& cpu, const Op& op)
    : first(read_place(details_of(op).shape.first, cpu, op, op.operand[kFirst])),
      second(read_place(details_of(op).shape.second, cpu, op, op.operand[kSecond])) {}

Vector AnyOperands::third(Cpu& cpu, const Op& op) {
  return read_place(details_of(op).shape.first, cpu, op, details_of(op).third);
}

void AnyOperands::write(Cpu& cpu, const Op& op, Vector result) {
  const Shape shape = details_of(op).shape;
  write_place(shape.destination, cpu, op, op.operand[kDestination], result);
  if (shape.second == Place::mmx) enter_mmx_mode(cpu.regs.x87);
}

}  // namespace simd

Handler bind_simd(const Instruction& instruction, Op& op) {
  if (!simd::is_in_vector_extension(instruction)) return nullptr;
  simd::Form form(instruction, op);
  for (const auto family : simd::kVectorFamilies) {
    if (const Handler handler = family(form)) {
      op = form.bound(handler);
      return handler;
    }
  }
  return nullptr;
}

}  // namespace lbrsim::isa
