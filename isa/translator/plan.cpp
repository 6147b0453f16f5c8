#include "isa/translator/plan.hpp"

#include "isa/classify.hpp"

namespace lbrsim::isa::translator {
namespace {

// A call from translated code to a handler takes as long as interpreting this many instructions.
constexpr unsigned kCostOfACall = 4;

Address address_of(const Instruction& instruction, const ZydisDecodedOperandMem& memory) {
  const auto has = [&](u64 attribute) { return (instruction.info.attributes & attribute) != 0; };
  const u64 rip = memory.base == ZYDIS_REGISTER_RIP ? instruction.end() : 0;
  return {.base = gpr_of(memory.base),
          .index = gpr_of(memory.index),
          .scale = std::max<u8>(memory.scale, 1),
          .segment = static_cast<u8>(has(ZYDIS_ATTRIB_HAS_SEGMENT_FS) * addressing::kFs |
                                     has(ZYDIS_ATTRIB_HAS_SEGMENT_GS) * addressing::kGs),
          .displacement = static_cast<i64>(rip + memory.disp.value)};
}

Operand first_operand(const Instruction& instruction) {
  const ZydisDecodedOperand& operand = instruction.operands[0];
  if (instruction.operand_count() == 0) return {};
  if (instruction.is_memory(0)) return {Operand::Kind::memory};
  if (instruction.is_register(0)) {
    const Gpr gpr = gpr_of(operand.reg.value);
    return {gpr != kNoRegister ? Operand::Kind::gpr : Operand::Kind::none, gpr};
  }
  const u64 base = operand.imm.is_relative != 0 ? instruction.end() : 0;
  return {.kind = Operand::Kind::constant, .constant = base + operand.imm.value.u};
}

FlagUse flag_use(const Instruction& instruction) {
  const ZydisAccessedFlags* flags = instruction.info.cpu_flags;
  if (flags == nullptr) return {};
  const auto status = [](u32 mask) { return static_cast<u16>(mask & rflags::kStatus); };
  const u16 changed = status(flags->modified | flags->set_0 | flags->set_1 | flags->undefined);
  FlagUse use{status(flags->tested), changed, changed, status(flags->undefined)};

  const ZydisInstructionCategory category = instruction.info.meta.category;
  if (changed != 0 && (category == ZYDIS_CATEGORY_SHIFT || category == ZYDIS_CATEGORY_ROTATE)) {
    // A count of 0 changes no flag, and one beyond the width leaves the carry undefined.
    const unsigned last = instruction.operand_count() - 1;
    const u64 count = instruction.is_immediate(last) ? instruction.operands[last].imm.value.u : 0;
    const unsigned width = instruction.bits(0);
    if (count % std::max(width, 32U) == 0 || (width < 32 && count >= width)) use.replaced = 0;
    if (count != 1) use.undefined |= rflags::kOverflow;
    if (use.replaced == 0 && width < 32) use.undefined |= rflags::kCarry;
  }
  return use;
}

Way way_of_branch(const Instruction& instruction, BranchKind kind) {
  const bool is_jcc = instruction.info.opcode < 0xE0;  // Unlike loop and jrcxz.
  switch (kind) {
    case BranchKind::conditional: return is_jcc ? Way::conditional : Way::interpreted;
    case BranchKind::jump:
    case BranchKind::indirect_jump: return Way::jump;
    case BranchKind::call:
    case BranchKind::indirect_call: return Way::call;
    case BranchKind::ret: return Way::ret;
    default: return Way::interpreted;
  }
}

bool is_high_byte(const ZydisDecodedOperand& operand) {
  return operand.type == ZYDIS_OPERAND_TYPE_REGISTER && operand.reg.value >= ZYDIS_REGISTER_AH &&
         operand.reg.value <= ZYDIS_REGISTER_BH;
}

Way way_of(const Instruction& instruction, const Step& step, bool is_timed) {
  const bool is_wide = instruction.info.operand_width == 64;
  const auto only_if = [](bool condition, Way way) { return condition ? way : Way::interpreted; };
  if (instruction.mnemonic() == ZYDIS_MNEMONIC_NOP ||
      instruction.mnemonic() == ZYDIS_MNEMONIC_ENDBR64 ||
      instruction.mnemonic() == ZYDIS_MNEMONIC_PAUSE ||
      (instruction.info.meta.category == ZYDIS_CATEGORY_PREFETCH && !is_timed)) {
    return Way::nothing;
  }
  if (instruction.info.address_width != 64 && memory_operand(instruction) != nullptr) {
    return Way::interpreted;
  }
  if (step.branch != BranchKind::none) {
    return only_if(is_wide, way_of_branch(instruction, step.branch));
  }
  switch (instruction.mnemonic()) {
    case ZYDIS_MNEMONIC_LEA: return only_if(step.bytes >= 4, Way::address);
    case ZYDIS_MNEMONIC_PUSH:
      return only_if(is_wide && (step.operand.kind == Operand::Kind::gpr ||
                                 step.operand.kind == Operand::Kind::constant),
                     Way::push);
    case ZYDIS_MNEMONIC_POP:
      return only_if(is_wide && step.operand.kind == Operand::Kind::gpr, Way::pop);
    case ZYDIS_MNEMONIC_MOV:
      if (instruction.is_memory(0) && is_high_byte(instruction.operands[1])) {
        return Way::store_high_byte;
      }
      return only_if(can_run_on_host(instruction), Way::reencoded);
    case ZYDIS_MNEMONIC_FLDCW: return Way::load_control;
    case ZYDIS_MNEMONIC_LEAVE: return only_if(is_wide, Way::leave);
    case ZYDIS_MNEMONIC_DIV:
    case ZYDIS_MNEMONIC_IDIV: return only_if(can_run_on_host(instruction), Way::divide);
    default: return only_if(can_run_on_host(instruction), Way::reencoded);
  }
}

void note_changed_registers(const Instruction& instruction, Step& step) {
  for (unsigned index = 0; index < instruction.info.operand_count; ++index) {
    const ZydisDecodedOperand& operand = instruction.operands[index];
    if (instruction.is_register(index) &&
        (operand.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0) {
      step.written |= static_cast<u16>(bit(gpr_of(operand.reg.value)));
    }
  }
  const auto move = [&](Gpr gpr, i64 by) {
    step.moved = gpr;
    step.moved_by = static_cast<i32>(by);
    step.written &= static_cast<u16>(~bit(gpr));
  };
  if (step.way == Way::push) move(kRsp, -8);
  if (step.way == Way::pop && step.operand.gpr != kRsp) move(kRsp, 8);
  const bool adds = instruction.mnemonic() == ZYDIS_MNEMONIC_ADD;
  if ((adds || instruction.mnemonic() == ZYDIS_MNEMONIC_SUB) && instruction.is_register(0) &&
      instruction.bits(0) == 64 && instruction.is_immediate(1)) {
    const i64 constant = instruction.operands[1].imm.value.s;
    if (std::abs(constant) < i64{bit(30)}) move(step.operand.gpr, adds ? constant : -constant);
  }
}

Step plan_step(const Instruction& instruction, std::span<const u8> code, bool is_timed) {
  Step step{.branch = branch_kind(instruction),
            .length = instruction.info.length,
            .condition = static_cast<u8>(instruction.info.opcode % 16),
            .bytes = static_cast<u8>(instruction.operand_count() > 0 ? instruction.bits(0) / 8 : 0),
            .is_signed = instruction.mnemonic() == ZYDIS_MNEMONIC_IDIV,
            .end = instruction.end(),
            .operand = first_operand(instruction),
            .flags = flag_use(instruction)};
  step.way = way_of(instruction, step, is_timed);
  note_changed_registers(instruction, step);
  if (step.way == Way::nothing || step.way == Way::interpreted) return step;
  if (const ZydisDecodedOperand* memory = memory_operand(instruction)) {
    step.access = {.address = address_of(instruction, memory->mem),
                   .bytes = static_cast<u8>(memory->size / 8),
                   .alignment = static_cast<u8>(required_alignment(instruction)),
                   .loads = (memory->actions & ZYDIS_OPERAND_ACTION_MASK_READ) != 0,
                   .stores = (memory->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0};
  }
  if (step.way == Way::store_high_byte) {
    step.operand.gpr = gpr_of(instruction.operands[1].reg.value);
  }
  if (step.way == Way::reencoded || step.way == Way::divide || step.way == Way::load_control) {
    const std::optional<Reencoded> host = reencode(instruction, code);
    if (host) step.host = *host;
    if (!host) step.way = Way::interpreted;
    step.uses_x87 = host && is_x87(instruction);
  }
  return step;
}

}  // namespace

bool plan_block(const Block& block, Level level, bool is_timed, std::vector<Step>& steps) {
  if (block.kind != BlockKind::plain) return false;
  const std::size_t first = steps.size();
  unsigned calls = 0;
  Instruction instruction;
  for (unsigned position = 0; position < block.size; ++position) {
    const auto code = std::span(block.code).subspan(block.offsets[position]);
    decode(code, block.address_of(position), level, instruction);
    calls += steps.emplace_back(plan_step(instruction, code, is_timed)).way == Way::interpreted;
  }
  // The interpreter's guess is still blank if the branch has never been taken.
  steps.back().is_seldom_taken = block.successor[1]->address != steps.back().operand.constant;
  const bool can_leave = block.branch == BranchKind::none || steps.back().way != Way::interpreted;
  // One call is cheaper than leaving translated code and coming back.
  if (can_leave && (calls <= 1 || (calls - 1) * kCostOfACall <= block.size)) return true;
  steps.resize(first);
  return false;
}

void plan_flags(std::span<Step> steps) {
  u16 needed = rflags::kStatus;
  u16 read = 0;  // Those of `needed` that a step is seen to read.
  for (std::size_t index = steps.size(); index-- > 0;) {
    Step& step = steps[index];
    FlagUse& flags = step.flags;
    if (step.branch != BranchKind::none) needed = rflags::kStatus;
    // So a program that does look at an undefined flag sees the same as in the interpreter.
    if ((flags.undefined & read) != 0) step.way = Way::interpreted;
    const u16 replaced = flags.replaced & ~(step.way == Way::interpreted ? flags.undefined : 0);
    flags.needed_after = needed;
    flags.needed_before = needed = (needed & ~replaced) | flags.read;
    read = (read & ~replaced) | flags.read;
  }
}

}  // namespace lbrsim::isa::translator
