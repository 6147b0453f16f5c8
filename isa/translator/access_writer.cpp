#include "isa/translator/access_writer.hpp"

#include <bit>
#include <cstddef>
#include <utility>

#include "isa/translator/use_trail.hpp"

namespace lbrsim::isa::translator {

Xbyak::Reg64 AccessWriter::held(Gpr guest, const Xbyak::Reg64& scratch) {
  if (host_register(guest) != kNoRegister) return wide(host_register(guest));
  mov(scratch, in_memory(guest));
  return scratch;
}

void AccessWriter::load(const Xbyak::Reg& into, Gpr guest) {
  if (host_register(guest) == kNoRegister) return mov(into, ptr[place_of(&cpu_.regs.gpr[guest])]);
  mov(into, wide(host_register(guest)).changeBit(into.getBit()));
}

void AccessWriter::compute_address(const Xbyak::Reg& into, const Address& address) {
  if (address.base == kNoRegister && address.index == kNoRegister) {
    const u64 value = address.displacement;
    return mov(into, into.isBit(32) ? static_cast<u32>(value) : value);
  }
  if (address.index == kNoRegister && address.displacement == 0) {
    return load(into, address.base);
  }
  Xbyak::RegExp sum(address.displacement);
  if (address.base != kNoRegister) sum = sum + held(address.base, address_);
  if (address.index != kNoRegister) sum = sum + held(address.index, spare_) * address.scale;
  lea(into, ptr[sum]);
}

Xbyak::RegExp AccessWriter::find_in_tlb(const Address& address, bool stores) {
  const Tlb::Entry* entries = (stores ? cpu_.tlbs().write : cpu_.tlbs().read).entries();
  anchor_at_hand_ = kNoRegister;
  compute_address(address_, address);
  if (address.segment != 0) {
    add(address_,
        state(address.segment == addressing::kFs ? cpu_.regs.fs_base : cpu_.regs.gs_base));
  }
  Xbyak::RegExp entry = place_of(entries) + spare_;
  if (address.base == kNoRegister && address.index == kNoRegister && address.segment == 0) {
    entry = place_of(entries + Tlb::slot(address.displacement));
  } else {
    // From the base itself where that will do, which is a cycle sooner.
    const bool is_base = address.index == kNoRegister && address.displacement == 0 &&
                         address.segment == 0 && host_register(address.base) != kNoRegister;
    const Xbyak::Reg64 whole = is_base ? wide(host_register(address.base)) : address_;
    rorx(spare_.cvt32(), whole.cvt32(), kPageShift - std::countr_zero(sizeof(Tlb::Entry)));
    and_(spare_.cvt32(), (Tlb::kSlots - 1) * sizeof(Tlb::Entry));
  }
  sub(address_, qword[entry + offsetof(Tlb::Entry, page)]);
  return entry;
}

void AccessWriter::look_up(const Access& access) {
  const Xbyak::RegExp entry = find_in_tlb(access.address, access.stores);
  cmp(address_, kPageSize - access.bytes);
  detour_if(kAbove);
  if (access.alignment > 1) {
    test(address_.cvt8(), access.alignment - 1);
    detour_if(kNotEqual);
  }
  add(address_, qword[entry + offsetof(Tlb::Entry, host)]);
  mark_access(0);
}

// It changes no flag. The scale leaves just the address bits that count.
void AccessWriter::mark_access(u32 offset) {
  const Address& operand = unit_.steps[index_].access.address;
  if (!notes_.footprint || !Footprint::is_marked(operand.base, operand.index)) return;
  constexpr int kDropped = 32 - Footprint::kAddressBits;
  lea(spare_.cvt32(), ptr[address_ * (1 << kDropped) + (offset << kDropped)]);
  rorx(spare_, spare_, kDropped + Footprint::kLineShift);
  mov(spare_.cvt32(), spare_.cvt32());
  mov(byte[place_of(cpu_.footprint().marks()) + spare_], Footprint::kUsed);
}

void AccessWriter::mark_code(const Block& block) {
  if (!notes_.footprint) return;
  for (const u8& mark : cpu_.footprint().marks_of_code(block)) {
    if (std::exchange(last_mark_, &mark) != &mark) mov(byte[place_of(&mark)], Footprint::kUsed);
  }
}

void AccessWriter::set_anchor() {
  const Anchoring& anchoring = unit_.anchorings[index_];
  const Xbyak::RegExp entry = find_in_tlb(anchoring.range, anchoring.range_is_written);
  cmp(address_, kPageSize - anchoring.range_bytes);
  ja(unit_.checks[index_]);
  add(address_, qword[entry + offsetof(Tlb::Entry, host)]);
  mov(state(state_.anchors[anchoring.base]), address_);
  anchor_at_hand_ = anchoring.base;
}

u32 AccessWriter::find(const Access& access) {
  u32 offset = 0;
  if (is_anchored()) {
    const Anchoring& anchoring = unit_.anchorings[index_];
    if (anchor_at_hand_ != anchoring.base) mov(address_, state(state_.anchors[anchoring.base]));
    anchor_at_hand_ = anchoring.base;
    offset = anchoring.offset;
    mark_access(offset);
  } else {
    look_up(access);
  }
  return offset;
}

u32 AccessWriter::reach(const Access& access) {
  const u32 offset = find(access);
  if (notes_.memory_uses && (access.loads || access.stores)) note_use(access, offset);
  return offset;
}

void AccessWriter::take_offset(u32 offset) {
  if (offset == 0) return;
  lea(address_, ptr[address_ + offset]);
  anchor_at_hand_ = kNoRegister;
}

// See use_trail.hpp.
void AccessWriter::note_use(const Access& access, u32 offset) {
  const Xbyak::RegExp place = address_ + offset;
  if (access.stores) {
    const unsigned rest = access.bytes % sizeof(u64), whole = access.bytes - rest;
    if (rest != 0) {
      rest == sizeof(u32) ? mov(spare_.cvt32(), dword[place + whole])
                          : movzx(spare_.cvt32(), (rest == 1 ? byte : word)[place + whole]);
      push(spare_);
    }
    for (unsigned end = whole; end > 0; end -= sizeof(u64)) {
      push(qword[place + (end - sizeof(u64))]);
    }
  }
  if (offset != 0) lea(spare_, ptr[place]);
  push(offset != 0 ? spare_ : address_);
  if (access.stores) mov(byte[rsp + UseWords::kSizeByte], access.bytes);
}

}  // namespace lbrsim::isa::translator
