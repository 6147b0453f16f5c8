#include "tests/isa/harness/trial.hpp"

#include <Zydis/Register.h>

#include <algorithm>
#include <bit>

#include "isa/classify.hpp"
#include "tests/isa/harness/values.hpp"

namespace lbrsim::isa::test {
namespace {

constexpr u64 kNonCanonical = bit(62);

using Data = decltype(State::data);

const Data& background() {
  static const Data data = [] {
    Data bytes;
    Random random(0);
    for (u8& byte : bytes) byte = random.next();
    return bytes;
  }();
  return data;
}

bool moves_extended_state(const Instruction& instruction) {
  const ZydisISASet set = instruction.info.meta.isa_set;
  return set == ZYDIS_ISA_SET_XSAVE || set == ZYDIS_ISA_SET_FXSAVE || set == ZYDIS_ISA_SET_FXSAVE64;
}

// The manuals leave open which bytes these touch, and so whether they fault near a bad page.
bool has_vague_extent(const Instruction& instruction) {
  return moves_extended_state(instruction) ||
         is_one_of(instruction, {ZYDIS_MNEMONIC_MASKMOVQ, ZYDIS_MNEMONIC_MASKMOVDQU,
                                 ZYDIS_MNEMONIC_VMASKMOVDQU, ZYDIS_MNEMONIC_ENTER}) ||
         (instruction.mnemonic() == ZYDIS_MNEMONIC_MOVSXD && instruction.bits(0) == 16);
}

// Its operand must be aligned: Linux may put a process to sleep for a lock across cache lines.
bool is_locked(const Instruction& instruction) {
  return (instruction.info.attributes & ZYDIS_ATTRIB_HAS_LOCK) != 0 ||
         (instruction.mnemonic() == ZYDIS_MNEMONIC_XCHG && instruction.is_memory(0));
}

class Builder {
 public:
  Builder(Trial& trial, Random& random)
      : trial_(trial),
        instruction_(trial.instruction),
        state_(trial.before),
        random_(random),
        values_(random),
        may_fault_(!has_vague_extent(instruction_) && random.percent(12)) {}

  void build() {
    fill_registers();
    state_.data = background();
    narrow_operands();
    for (unsigned index = instruction_.info.operand_count; index-- > 0;) {
      const ZydisDecodedOperand& operand = instruction_.operands[index];
      if (!instruction_.is_memory(index) || operand.mem.type == ZYDIS_MEMOP_TYPE_AGEN) continue;
      trial_.address = choose_address(operand.size / 8);
      aim(operand.mem, trial_.address);
      fill_memory(operand, trial_.address);
    }
  }

 private:
  void fill_registers() {
    using namespace rflags;
    for (u64& gpr : state_.gpr) {
      gpr = values_.integer(random_.percent(50) ? 64 : instruction_.info.operand_width);
    }
    state_.rip = kCode;
    state_.rflags = kAlwaysOne | kInterrupt | (random_.next() & (kStatus | kDirection)) |
                    (branch_kind(instruction_) != BranchKind::none ? kTrap : 0);
    // Which of two faults comes first differs between CPUs, so a trial has only one kind.
    state_.extended = values_.extended_state(instruction_, may_fault_);
  }

  u64& gpr(ZydisRegister reg) { return state_.gpr[ZydisRegisterGetId(reg)]; }

  // Where most values would only fault, or would reach state that the host has beyond x86-64-v3.
  void narrow_operands() {
    if (block_kind(instruction_) == BlockKind::repeated) {
      state_.gpr[kRcx] = random_.below(random_.one_of({3, 20, 20, 300, 5000}));
    } else if (instruction_.info.meta.category == ZYDIS_CATEGORY_BITBYTE &&
               instruction_.is_memory(0) && instruction_.is_register(1)) {
      gpr(instruction_.operands[1].reg.value) = random_.around(0, 3000);
    } else if (instruction_.info.meta.isa_set == ZYDIS_ISA_SET_XSAVE) {
      state_.gpr[kRax] = random_.below(8);
      state_.gpr[kRdx] = 0;
    } else if (instruction_.mnemonic() == ZYDIS_MNEMONIC_ENTER) {
      trial_.code[instruction_.info.raw.imm[0].offset + 1] %= 4;
      state_.gpr[kRbp] = choose_address(8);
    }
  }

  u64 choose_address(u64 size) {
    const bool aligned = is_locked(instruction_) || random_.percent(70);
    const u64 alignment = aligned ? std::min<u64>(std::bit_ceil(size), 64) : 1;
    u64 address = random_.around(kData + kPageSize, random_.one_of({size + 8, 2000}));
    if (may_fault_) {
      // Only the first address may be non-canonical, and then it is the only bad one.
      const u64 last_choice = trial_.address == 0 ? kNonCanonical : kData;
      const u64 edge = random_.one_of({kData, kReadOnlyData, kDataEnd, kDataEnd, last_choice});
      may_fault_ = edge != kNonCanonical;
      address = random_.around(edge, size + 8);
    }
    return address & -alignment;
  }

  void set_displacement(u64 value) {
    const auto& field = instruction_.info.raw.disp;
    std::memcpy(&trial_.code[field.offset], &value, field.size / 8);
  }

  void narrow_vector_index(ZydisRegister index) {
    // An odd opcode has 64-bit indices.
    const std::size_t size = instruction_.info.opcode % 2 == 1 ? 8 : 4;
    for (auto* halves : {&state_.extended.xmm, &state_.extended.ymm_high}) {
      auto* bytes = reinterpret_cast<u8*>(&(*halves)[ZydisRegisterGetId(index)]);
      for (std::size_t at = 0; at < 16; at += size) {
        const u64 value = random_.around(0, 20);
        std::memcpy(bytes + at, &value, size);
      }
    }
  }

  // Changes the base register or the displacement, so that the operand is at `address`.
  void aim(const ZydisDecodedOperandMem& memory, u64 address) {
    u64 rest = address - (memory.segment == ZYDIS_REGISTER_GS ? kGsBase : 0);
    if (memory.base == ZYDIS_REGISTER_RIP || memory.base == ZYDIS_REGISTER_EIP) {
      return set_displacement(rest - instruction_.end());
    }
    if (memory.type == ZYDIS_MEMOP_TYPE_VSIB) {
      narrow_vector_index(memory.index);
    } else if (memory.index != ZYDIS_REGISTER_NONE && memory.index != ZYDIS_REGISTER_AL) {
      if (memory.base == ZYDIS_REGISTER_NONE) gpr(memory.index) = random_.around(0, 1000);
      rest -= gpr(memory.index) * memory.scale;
    }
    if (memory.base == ZYDIS_REGISTER_NONE) return set_displacement(rest);

    u64& base = gpr(memory.base);
    const u64 wanted = rest - memory.disp.value;
    if (memory.base == memory.index) {
      const u64 product = wanted + base * memory.scale;
      base = product / (memory.scale + 1);
      trial_.address -= product % (memory.scale + 1);
    } else if (ZydisRegisterGetClass(memory.base) == ZYDIS_REGCLASS_GPR64) {
      base = wanted;
    } else {
      // CPUs differ in whether a rep that does nothing clears the upper halves.
      const bool repeats = block_kind(instruction_) == BlockKind::repeated;
      base = (repeats ? 0 : base << 32) | static_cast<u32>(wanted);
    }
  }

  // The read-only page keeps its bytes.
  std::span<u8> writable_part(u64 address, u64 size) {
    const u64 begin = std::clamp(address, kData, kReadOnlyData);
    const u64 end = std::clamp(address + size, kData, kReadOnlyData);
    return std::span(state_.data).subspan(begin - kData, end - begin);
  }

  void put(u64 address, const auto& value) {
    const std::span<u8> part = writable_part(address, sizeof value);
    std::memcpy(part.data(), &value, part.size());
  }

  // Bit 17 alone would be valid on AMD.
  u32 random_mxcsr() { return random_.below(bit(16)) | (random_.percent(10) ? bit(20) : 0); }

  void fill_memory(const ZydisDecodedOperand& operand, u64 address) {
    if (moves_extended_state(instruction_)) {
      ExtendedState saved = values_.extended_state(instruction_, false);
      saved.x87_control = random_.next();
      saved.mxcsr = random_mxcsr();
      saved.header[0] = random_.below(8);
      if (random_.percent(15)) saved.header[random_.below(3)] |= bit(40);
      put(address, saved);
    } else if (is_one_of(instruction_, {ZYDIS_MNEMONIC_LDMXCSR, ZYDIS_MNEMONIC_VLDMXCSR})) {
      put(address, random_mxcsr());
    } else if (instruction_.info.meta.category == ZYDIS_CATEGORY_STRINGOP) {
      values_.fill(writable_part(address - 128, 256), element_of(operand));
    } else {
      values_.fill(writable_part(address, operand.size / 8), element_of(operand));
    }
  }

  Trial& trial_;
  const Instruction& instruction_;
  State& state_;
  Random& random_;
  Values values_;
  bool may_fault_;
};

// A base that is its own index cannot reach every address. And in the xsave instructions edx:eax
// chooses the state, so it is not free to make an address.
bool cannot_be_aimed(const Instruction& instruction) {
  const ZydisDecodedOperandMem& memory = instruction.operands[0].mem;
  if (is_locked(instruction)) {
    return memory.base != ZYDIS_REGISTER_NONE && memory.base == memory.index;
  }
  const auto chooses_state = [](ZydisRegister reg) {
    return ZydisRegisterGetId(reg) == kRax || ZydisRegisterGetId(reg) == kRdx;
  };
  return instruction.info.meta.isa_set == ZYDIS_ISA_SET_XSAVE &&
         (chooses_state(memory.base) || chooses_state(memory.index));
}

}  // namespace

bool differs_by_vendor(const Instruction& instruction) {
  const ZydisDecodedInstruction& info = instruction.info;
  const auto has_prefix = [&](u8 value) {
    return std::any_of(info.raw.prefixes, info.raw.prefixes + info.raw.prefix_count,
                       [&](const auto& prefix) { return prefix.value == value; });
  };
  // What AMD does with each: a 16-bit branch, the opposite condition, xchg, and #UD.
  return (branch_kind(instruction) != BranchKind::none && has_prefix(0x66)) ||
         (is_one_of(instruction, {ZYDIS_MNEMONIC_LOOPE, ZYDIS_MNEMONIC_LOOPNE}) &&
          (has_prefix(0xF2) || has_prefix(0xF3))) ||
         (info.mnemonic == ZYDIS_MNEMONIC_PAUSE && info.raw.rex.B != 0) ||
         (info.mnemonic == ZYDIS_MNEMONIC_NOP && info.opcode == 0x0D && info.raw.modrm.mod == 3);
}

Trial random_trial(const Form& form, Random& random) {
  Trial trial;
  do {
    trial.code = random_encoding(form, random, kCode, trial.instruction);
  } while (differs_by_vendor(trial.instruction) || cannot_be_aimed(trial.instruction));
  trial.code.push_back(kInt3);
  trial.address = 0;
  Builder(trial, random).build();
  return trial;
}

}  // namespace lbrsim::isa::test
