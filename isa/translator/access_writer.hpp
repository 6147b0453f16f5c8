// The part of a unit's writer that reaches the guest's registers and memory.
#pragma once

#include "isa/translator/code_cache.hpp"
#include "isa/translator/gates.hpp"

namespace lbrsim::isa::translator {

class AccessWriter : public Assembler {
 public:
  AccessWriter(const UnitPlan& unit, const Cpu& cpu, Notes notes, std::span<u8> room)
      : Assembler(cpu, room), unit_(unit), notes_(notes) {}

 protected:
  Xbyak::Address state(const auto& part) const { return qword[place_of(&part)]; }
  Xbyak::Address in_memory(Gpr guest) const { return state(cpu_.regs.gpr[guest]); }
  // The guest's register, which is loaded into `scratch` if it is in memory.
  Xbyak::Reg64 held(Gpr guest, const Xbyak::Reg64& scratch);
  void load(const Xbyak::Reg& into, Gpr guest);

  // Leaves out the segment, and changes no flag.
  void compute_address(const Xbyak::Reg& into, const Address& address);
  // Puts the access's host address in kAddress. The host's flags must be free.
  void look_up(const Access& access);
  // The same for the step's own access, which may have an anchor. Returns how far beyond kAddress
  // it is.
  u32 find(const Access& access);
  // In timed code, this also notes the use.
  u32 reach(const Access& access);
  void take_offset(u32 offset);
  void mark_code(const Block& block);  // In the footprint.

  bool is_anchored() const {
    return !unit_.anchorings.empty() && unit_.anchorings[index_].base != kNoRegister;
  }
  bool sets_anchor() const { return is_anchored() && unit_.anchorings[index_].range_bytes != 0; }
  void set_anchor();

  void detour_if(Condition condition) { jumps_.push_back(jump_if(condition)); }

  const Xbyak::Reg64 address_ = wide(kAddress);
  const Xbyak::Reg64 spare_ = wide(kSpare);

  const UnitPlan& unit_;
  const Notes notes_;
  u32 index_ = 0;                     // Of the step that is being written.
  Gpr anchor_at_hand_ = kNoRegister;  // The one that kAddress holds.
  std::vector<std::size_t> jumps_;    // To detours.

 private:
  void mark_access(u32 offset);
  void note_use(const Access& access, u32 offset);
  // Returns the TLB's entry, and leaves the address's offset from that entry's page in kAddress.
  Xbyak::RegExp find_in_tlb(const Address& address, bool stores);

  const u8* last_mark_ = nullptr;  // Of code.
};

}  // namespace lbrsim::isa::translator
