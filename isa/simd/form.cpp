#include "isa/simd/form.hpp"

#include <Zydis/Mnemonic.h>
#include <Zydis/Register.h>

#include <string_view>
#include <unordered_map>

namespace lbrsim::isa::simd {
namespace {

using MnemonicMap = std::array<ZydisMnemonic, ZYDIS_MNEMONIC_MAX_VALUE + 1>;

// Maps each mnemonic to the one that is spelt with a v in front, or else to itself.
MnemonicMap vex_twins() {
  MnemonicMap twins;
  std::unordered_map<std::string_view, ZydisMnemonic> by_name;
  for (unsigned value = 0; value < twins.size(); ++value) {
    twins[value] = static_cast<ZydisMnemonic>(value);
    by_name.emplace(ZydisMnemonicGetString(twins[value]), twins[value]);
  }
  for (const auto& [name, mnemonic] : by_name) {
    if (!name.starts_with('v')) continue;
    if (const auto legacy = by_name.find(name.substr(1)); legacy != by_name.end()) {
      twins[legacy->second] = mnemonic;
    }
  }
  return twins;
}

ZydisMnemonic vex_twin(ZydisMnemonic mnemonic) {
  static const MnemonicMap kTwins = vex_twins();
  return kTwins[mnemonic];
}

Place memory_place(unsigned bits, bool vex) {
  switch (bits) {
    case 8: return Place::memory8;
    case 16: return Place::memory16;
    case 32: return Place::memory32;
    case 64: return Place::memory64;
    case 128: return vex ? Place::memory128 : Place::aligned128;
    case 256: return Place::memory256;
    default: return Place::none;
  }
}

Place place_of(const Instruction& instruction, unsigned operand, bool vex) {
  if (instruction.is_memory(operand)) return memory_place(instruction.bits(operand), vex);
  switch (instruction.register_class(operand)) {
    case ZYDIS_REGCLASS_MMX: return Place::mmx;
    case ZYDIS_REGCLASS_XMM: return vex ? Place::vex_xmm : Place::xmm;
    case ZYDIS_REGCLASS_YMM: return Place::ymm;
    case ZYDIS_REGCLASS_GPR32: return Place::gpr32;
    case ZYDIS_REGCLASS_GPR64: return Place::gpr64;
    default: return Place::none;
  }
}

void replace_place(Shape& shape, Place from, Place to) {
  if (shape.destination == from) shape.destination = to;
  if (shape.second == from) shape.second = to;
}

}  // namespace

Form::Form(const Instruction& instruction, const Op& op)
    : instruction(instruction), mnemonic(vex_twin(instruction.mnemonic())), op(op) {
  unsigned count = instruction.operand_count();
  if (count > 0 && instruction.is_immediate(count - 1)) --count;
  const unsigned first = count >= 3 ? 1 : 0;
  const unsigned second = count >= 2 ? first + 1 : 0;

  shape = {place_of(instruction, 0, is_vex()), place_of(instruction, first, is_vex()),
           place_of(instruction, second, is_vex())};
  if (!is_vector_register(shape.first)) shape.first = Place::none;
  this->op.operand = {op.operand[0], op.operand[first], op.operand[second]};
  immediate = static_cast<u8>(op.immediate);
  if (count == 4) third = static_cast<u8>(ZydisRegisterGetId(instruction.operands[3].reg.value));
}

Form& Form::aligned() {
  replace_place(shape, Place::memory128, Place::aligned128);
  replace_place(shape, Place::memory256, Place::aligned256);
  return *this;
}

Form& Form::unaligned() {
  replace_place(shape, Place::aligned128, Place::memory128);
  return *this;
}

Form& Form::setting_flags() {
  shape.destination = Place::flags;
  return *this;
}

Op Form::bound(Handler handler) const {
  Op result = op;
  result.run = handler;
  result.immediate = std::bit_cast<u64>(static_cast<const Details&>(*this));
  return result;
}

}  // namespace lbrsim::isa::simd
