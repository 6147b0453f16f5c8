// Writes the host code of one unit. Whatever is unusual about an instruction when it runs, be it a
// TLB miss, a fault or a new target, is found before it has changed anything, and leads to a detour
// on which the interpreter runs that one instruction.
#include "isa/translator/unit_writer.hpp"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <utility>

#include "isa/translator/access_writer.hpp"
#include "isa/x87/image.hpp"

namespace lbrsim::isa::translator {
namespace {

bool fits_32_bits(i64 value) { return value == static_cast<i32>(value); }

class UnitWriter : public AccessWriter {
 public:
  UnitWriter(const UnitPlan& unit, const Cpu& cpu, Notes notes, const Gates& gates,
             std::span<u8> room)
      : AccessWriter(unit, cpu, notes, room), gates_(gates), exit_(unit.exits.data()) {}

  Entrance write() {
    const Entrance entrance = write_entry();
    for (const Block* block : unit_.blocks) {
      mark_code(*block);
      for (const u32 end = index_ + block->size; index_ < end; ++index_) {
        write_step(unit_.steps[index_]);
      }
    }
    if (exit_ != unit_.exits.data() + unit_.exits.size()) {
      leave_by(*exit_, where_flags_are());
    }
    for (const ColdExit& cold : cold_exits_) {
      land(cold.jump);
      leave_by(*cold.exit, cold.flags);
    }
    write_refusal();
    write_detours();
    return entrance;
  }

 private:
  struct ColdExit {
    std::size_t jump;
    const Exit* exit;
    FlagsIn flags;
  };

  struct Detour {
    u32 index;
    const u8* back;
    std::size_t jumps_end;  // In `jumps_`.
  };

  // Lets `compute(register)` set the guest's register.
  void assign(Gpr guest, auto compute) {
    if (host_register(guest) != kNoRegister) return compute(wide(host_register(guest)));
    compute(spare_);
    mov(in_memory(guest), spare_);
  }

  // Flags.

  void free_host_flags(u16 needed) {
    if (needed != 0 && !flags_saved_) save_flags();
    flags_saved_ = true;
    flags_in_host_ = false;
  }

  void ready_host_flags(const FlagUse& use) {
    const bool keeps_some = use.changed != 0 && (use.needed_after & ~use.replaced) != 0;
    if (!flags_in_host_ && (use.read != 0 || keeps_some)) restore_flags();
    flags_in_host_ |= use.read != 0 || use.changed != 0;
    flags_saved_ &= use.changed == 0;
  }

  // Detours.

  void write_detours() {
    std::size_t jump = 0;
    for (const Detour& detour : detours_) {
      while (jump < detour.jumps_end) land(jumps_[jump++]);
      interpret(detour.index);
      jmp(detour.back);
    }
  }

  void interpret(u32 index) {
    mov(spare_.cvt32(), StepId::of(unit_.number, index));
    call(gates_.interpret);
  }

  // The stack.

  void push_value(const Operand& value) {
    const Xbyak::Address top = qword[address_ + reach(stack_access(kRsp, -8, true))];
    if (value.kind == Operand::Kind::gpr) {
      mov(top, held(value.gpr, spare_));
    } else if (fits_32_bits(static_cast<i64>(value.constant))) {
      mov(top, value.constant);
    } else {
      mov(spare_, value.constant);
      mov(top, spare_);
    }
    lea(stack_, ptr[stack_ - 8]);
  }

  void pop_into(Gpr guest, Gpr from) {
    const Xbyak::Address top = qword[address_ + reach(stack_access(from, 0, false))];
    lea(stack_, ptr[wide(host_register(from)) + 8]);
    assign(guest, [&](const Xbyak::Reg64& into) { mov(into, top); });
  }

  // Instructions.

  bool keeps_address_register(const Step& step) const {
    return step.way == Way::nothing || (step.way == Way::conditional && !notes_.stack_pointers) ||
           (step.way == Way::reencoded && step.host.borrowed.back().guest == kNoRegister);
  }

  void write_step(const Step& step) {
    const bool checks = step.way != Way::nothing && step.way != Way::address &&
                        step.way != Way::conditional && step.branch != BranchKind::jump &&
                        (step.way != Way::reencoded || step.access.bytes != 0) &&
                        (!is_anchored() || sets_anchor() || is_indirect(step.branch));
    if (checks) free_host_flags(step.flags.needed_before);
    if (unit_.anchorings.empty()) unit_.checks[index_] = getCurr();
    if (sets_anchor()) set_anchor();
    if (!is_anchored() && !keeps_address_register(step)) anchor_at_hand_ = kNoRegister;
    switch (step.way) {
      case Way::interpreted: interpret(index_); break;
      case Way::nothing: break;
      case Way::reencoded:
      case Way::load_control: write_reencoded(step); break;
      case Way::divide: write_division(step); break;
      case Way::store_high_byte:
        reach(step.access);
        rorx(spare_, wide(step.operand.gpr), 8);
        mov(byte[address_], spare_.cvt8());
        break;
      case Way::address:
        assign(step.operand.gpr, [&](const Xbyak::Reg64& into) {
          compute_address(into.changeBit(8 * step.bytes), step.access.address);
        });
        break;
      case Way::push: push_value(step.operand); break;
      case Way::pop: pop_into(step.operand.gpr, kRsp); break;
      case Way::leave: pop_into(kRbp, kRbp); break;
      case Way::conditional: write_conditional(step); break;
      case Way::jump:
      case Way::call:
      case Way::ret: is_indirect(step.branch) ? write_indirect(step) : write_direct(step); break;
    }
    if (jumps_.size() != (detours_.empty() ? 0 : detours_.back().jumps_end)) {
      detours_.push_back({index_, getCurr(), jumps_.size()});
    }
  }

  void write_reencoded(const Step& step) {
    if (step.way == Way::load_control) guard_control_word(step);
    const u32 offset = step.access.bytes != 0 ? reach(step.access) : 0;
    const std::optional<Reencoded> with_offset = displaced(step.host, offset);
    if (!with_offset) take_offset(offset);
    run_on_host(with_offset ? *with_offset : step.host, step.flags);
  }

  void run_on_host(const Reencoded& host, const FlagUse& flags) {
    ready_host_flags(flags);
    for (const Reencoded::Borrowed& one : host.borrowed) {
      if (one.is_read) mov(wide(one.host), in_memory(one.guest));
    }
    db(host.bytes.data(), host.length);
    for (const Reencoded::Borrowed& one : host.borrowed) {
      if (one.is_written) mov(in_memory(one.guest), wide(one.host));
    }
  }

  // The host's flags are free throughout, as a division leaves them all undefined.
  void write_division(const Step& step) {
    const bool loads = step.access.bytes != 0;
    if (loads) look_up(step.access);
    guard_division(step);
    if (!notes_.memory_uses) return run_on_host(step.host, step.flags);

    const int bits = 8 * step.bytes;
    push(bits);
    if (bits == 64 && !step.is_signed) {
      test(rdx, rdx);
      setnz(byte[rsp + offsetof(Division, has_wide_dividend)]);
    }
    if (loads) push(address_);
    run_on_host(step.host, step.flags);
    const Xbyak::Reg magnitude = spare_.changeBit(bits);
    mov(spare_, rax);
    if (step.is_signed) {
      neg(magnitude);
      cmovs(spare_, rax);
    }
    lzcnt(magnitude, magnitude);
    sub(dword[rsp + (loads ? sizeof(u64) : 0) + offsetof(Division, quotient_bits)], spare_.cvt32());
  }

  // Lets through the usual operands, of which the quotient surely fits.
  void guard_division(const Step& step) {
    const int bits = 8 * step.bytes;
    const Xbyak::Reg scratch = spare_.changeBit(bits);
    if (step.is_signed) {
      mov(spare_, rax);
      sar(scratch, bits - 1);
      cmp(scratch, rdx.changeBit(bits));
      detour_if(kNotEqual);
    }
    if (step.operand.kind == Operand::Kind::memory) {
      mov(scratch, ptr[address_]);
    } else {
      load(spare_, step.operand.gpr);
    }
    if (step.is_signed) {
      inc(scratch);  // Neither 0 nor -1.
      cmp(scratch, 1);
    } else {
      cmp(scratch, rdx.changeBit(bits));
    }
    detour_if(kBelowOrEqual);
  }

  // With a look-up of its own, since no detour may follow the note of an access.
  void guard_control_word(const Step& step) {
    look_up(step.access);
    movzx(spare_.cvt32(), byte[address_]);
    not_(spare_.cvt32());
    test(spare_.cvt8(), x87::kExceptions);
    detour_if(kNotEqual);
  }

  // Branches.

  Entrance write_entry() {
    Entrance entrance{getCurr()};
    free_host_flags(unit_.steps.front().flags.needed_before);
    entrance[kSavedFlags] = getCurr();
    const auto instructions = static_cast<u32>(unit_.steps.size());
    sub(state(state_.allowance),
        notes_.memory_uses ? (instructions << State::kCountBits) - 1 : instructions);
    refusals_.push_back(jump_if(kLessOrEqual));
    if (std::ranges::any_of(unit_.steps, &Step::uses_x87)) {
      cmp(byte[place_of(&state_.has_x87)], 0);
      refusals_.push_back(jump_if(kEqual));
    }
    return entrance;
  }

  void write_refusal() {
    for (const std::size_t jump : refusals_) land(jump);
    mov(dword[place_of(&state_.refused_unit)], unit_.number);
    jmp(gates_.leave[kSavedFlags], T_NEAR);
  }

  // These two change kAddress, and no flag.
  void note_stack_pointer() {
    if (!notes_.stack_pointers) return;
    mov(address_, state(state_.stack_pointers));
    mov(qword[address_], stack_);
    lea(address_, ptr[address_ + sizeof(u64)]);
    mov(state(state_.stack_pointers), address_);
  }

  Xbyak::RegExp timed_leg() {
    movzx(address_.cvt32(), word[place_of(&state_.allowance)]);
    return place_of(state_.timed_legs.data()) + address_ * sizeof(u32);
  }

  FlagsIn where_flags_are() const { return flags_saved_ ? kSavedFlags : kHostFlags; }

  void leave_by(const Exit& exit, FlagsIn flags) {
    notes_.memory_uses ? mov(dword[timed_leg()], exit.trace_word) : push(dword, exit.trace_word);
    if (exit.code != nullptr) {
      jmp((*exit.code)[flags], T_NEAR);
      exit.shortcuts->push_back({getCurr<u8*>(), flags});
    }
    jmp(qword[rip + &(*exit.entrance)[flags]]);
  }

  void write_conditional(const Step& step) {
    note_stack_pointer();
    ready_host_flags(step.flags);
    if (step.is_seldom_taken) {
      return cold_exits_.push_back({jump_if(step.condition), exit_++, where_flags_are()});
    }
    db(0x70 | (step.condition ^ 1));
    db(0);
    const std::size_t skip = getSize();
    leave_by(*exit_++, where_flags_are());
    rewrite(skip - 1, getSize() - skip, 1);
  }

  void push_return_address(const Step& step) {
    push_value({.kind = Operand::Kind::constant, .constant = step.end});
  }

  void write_direct(const Step& step) {
    if (step.way == Way::call) push_return_address(step);
    note_stack_pointer();
    leave_by(*exit_++, where_flags_are());
  }

  // Sets kSpare to the edge to `target`.
  void find_edge(const Xbyak::Reg64& target) {
    try_guesses(target);
    lea(spare_.cvt32(), ptr[target + EdgeTable::salt(unit_.number)]);
    and_(spare_, state(state_.edge_mask));
    shl(spare_.cvt32(), std::countr_zero(sizeof(Edge)));
    add(spare_, state(state_.edges));
    const auto owner = dword[spare_ + offsetof(Edge, unit)];
    const u8* compare = getCurr();
    cmp(target, qword[spare_ + offsetof(Edge, target)]);
    const std::size_t other_target = jump_if(kNotEqual);
    cmp(owner, unit_.number);
    const std::size_t other_unit = jump_if(kNotEqual);
    follow_edge(unit_.steps[index_]);

    land(other_target);
    land(other_unit);
    cmp(owner, 0);
    detour_if(kEqual);
    add(spare_, sizeof(Edge));
    jmp(compare);
  }

  // All that is left of an indirect branch once its way is known.
  void finish_indirect(const Step& step) {
    if (step.way == Way::call) {
      push_return_address(step);
    } else if (step.way == Way::ret) {
      add(stack_, static_cast<u32>(sizeof(u64) + step.operand.constant));
    }
    note_stack_pointer();
    const bool loads_target = step.operand.kind == Operand::Kind::memory || step.way == Way::ret;
    if (notes_.memory_uses && loads_target) push(state(state_.target_source));
  }

  void try_guesses(const Xbyak::Reg64& target) {
    for (const Exit& guess : unit_.guesses) {
      mov(spare_, guess.target);
      cmp(target, spare_);
      const std::size_t if_other = jump_if(kNotEqual);
      finish_indirect(unit_.steps[index_]);
      leave_by(guess, kSavedFlags);
      land(if_other);
      anchor_at_hand_ = kNoRegister;
    }
  }

  void follow_edge(const Step& step) {
    if (step.way == Way::call) mov(state(state_.edge), spare_);
    finish_indirect(step);
    if (step.way == Way::call) mov(spare_, state(state_.edge));
    push(qword[spare_ + offsetof(Edge, trace_word)]);
    if (notes_.memory_uses) pop(qword[timed_leg()]);
    mov(spare_, qword[spare_ + offsetof(Edge, entrance)]);
    jmp(qword[spare_ + kSavedFlags * sizeof(void*)]);
  }

  void write_indirect(const Step& step) {
    u32 offset = 0;
    if (step.way == Way::ret) {
      offset = find(stack_access(kRsp, 0, false));
    } else if (step.operand.kind == Operand::Kind::memory) {
      look_up(step.access);
    }
    anchor_at_hand_ = kNoRegister;
    if (step.operand.kind == Operand::Kind::gpr) return find_edge(held(step.operand.gpr, address_));
    if (notes_.memory_uses) {
      // It is noted only once no detour can follow.
      take_offset(std::exchange(offset, 0));
      mov(state(state_.target_source), address_);
    }
    mov(address_, qword[address_ + offset]);
    find_edge(address_);
  }

  const Xbyak::Reg64 stack_ = wide(host_register(kRsp));

  const Gates& gates_;
  const Exit* exit_;
  // Where the flags that are needed can be found: in one place at least.
  bool flags_in_host_ = true;
  bool flags_saved_ = false;
  std::vector<std::size_t> refusals_;
  std::vector<Detour> detours_;
  std::vector<ColdExit> cold_exits_;
};

}  // namespace

WrittenUnit write_unit(const UnitPlan& unit, const Cpu& cpu, Notes notes, const Gates& gates,
                       std::span<u8> room) {
  UnitWriter writer(unit, cpu, notes, gates, room);
  const Entrance entrance = writer.write();
  return {entrance, writer.getSize()};
}

}  // namespace lbrsim::isa::translator
