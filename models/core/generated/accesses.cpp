// The usual cases of loads and stores, with a routine for each size.
#include "models/core/generated/timing_writer.hpp"

namespace lbrsim::core {
namespace {

constexpr int kLineShift = std::countr_zero(kLineBytes);

}  // namespace

void TimingWriter::write_accesses() {
  const u8* load_slowly =
      write_call_out([](Pipeline& pipeline, u64 address, u32 values, Ticks bytes) {
        const Ticks time = std::max(
            {pipeline.legs_.issued_, pipeline.times_[values & 0xFF], pipeline.times_[values >> 8]});
        return pipeline.load_store_.load_slowly(isa::HostRegion::offset_of(address), bytes, time);
      });
  const u8* store_slowly =
      write_call_out([](Pipeline& pipeline, u64 address, u32 bytes, Ticks time) {
        pipeline.load_store_.store(isa::HostRegion::offset_of(address), bytes, time);
        return 0;
      });
  for (unsigned bytes = 1; bytes <= kMostAccessBytes; ++bytes) {
    loads_[bytes] = write_load(bytes, load_slowly);
    stores_[bytes] = write_store(bytes, store_slowly);
  }
}

void TimingWriter::raise_to(const Xbyak::Reg32& time, const Xbyak::Operand& least) {
  cmp(time, least);
  cmovl(time, least);
}

// Tlb::holds, for the line in ecx. It changes that and rdi.
void TimingWriter::compare_with_tlb(const Tlb& tlb) {
  shr(ecx, isa::kPageShift - kLineShift);
  lea(edi, ptr[rcx * sizeof(u32)]);
  and_(edi, tlb.slot_mask_ * sizeof(u32));
  add(rdi, at(&tlb.held_));
  cmp(ecx, ptr[rdi]);
}

// Puts the Cache::Place of the line of the host address in rax into rdx.
void TimingWriter::find_line(const u8* otherwise) {
  const LoadStoreUnit& unit = pipeline_.load_store_;
  rorx(rcx, rax, kLineShift);
  mov(edx, ecx);
  and_(edx, unit.places_.size() - 1);
  mov(rdx, ptr[place_of(unit.places_.data()) + rdx * sizeof(Cache::Place)]);
  cmp(ecx, ptr[rdx]);
  jne(otherwise);
  compare_with_tlb(unit.tlb_);
  jne(otherwise);
}

void TimingWriter::touch_line() {
  const Xbyak::Address uses = at(&pipeline_.load_store_.l1d_.uses_);
  mov(ecx, uses);
  inc(ecx);
  mov(uses, ecx);
  mov(ptr[rdx + Cache::kLastUse * sizeof(i32)], ecx);
}

// These two are LoadStoreUnit::last_store_to, for rax plus `offset`.
void TimingWriter::find_word(const Xbyak::Reg32& into, unsigned offset) {
  offset == 0 ? mov(into, eax) : lea(into, ptr[rax + offset]);
  and_(into, (pipeline_.load_store_.by_word_.size() - 1) * LoadStoreUnit::kWordBytes);
}

Xbyak::Address TimingWriter::last_store_to(const Reg64& word) const {
  return ptr[place_of(pipeline_.load_store_.by_word_.data()) +
             word * (sizeof(LoadStoreUnit::Store) / LoadStoreUnit::kWordBytes)];
}

// LoadStoreUnit::load, of the host address in rax. esi has the Access's two `address` bytes.
const u8* TimingWriter::write_load(unsigned bytes, const u8* slowly) {
  const LoadStoreUnit& unit = pipeline_.load_store_;
  const u8* const otherwise = getCurr();
  mov(r11d, bytes);
  jmp(slowly);

  const u8* const code = getCurr();
  find_line(otherwise);
  find_word(edi, 0);
  find_word(ecx, bytes - 1);
  imul(r11d, eax, 1 << LoadStoreUnit::kSizeBits);
  add(r11d, bytes);
  // Each Store then has its time above the bits in which its key differs.
  mov(rdi, last_store_to(rdi));
  mov(rcx, last_store_to(rcx));
  xor_(rdi, r11);
  xor_(rcx, r11);
  mov(r11d, edi);
  or_(r11d, ecx);
  cmp(rcx, rdi);
  cmovl(rcx, rdi);
  shr(rcx, 32);
  lea(edi, ptr[rcx + unit.forwarding_]);
  test(r11d, r11d);
  cmovnz(edi, ptr[rdx + Cache::kArrival * sizeof(i32)]);
  cmovz(ecx, r11d);
  add(ecx, unit.store_shadow_);
  vmovd(r11d, low(issued_));
  cmp(ecx, r11d);
  jg(otherwise);
  touch_line();
  vmovd(low(scratch_), edi);
  vpbroadcastd(scratch_, low(scratch_));
  ret();
  return code;
}

// LoadStoreUnit::store, to the host address in rax at the time in r11d.
const u8* TimingWriter::write_store(unsigned bytes, const u8* slowly) {
  constexpr unsigned kWordBytes = LoadStoreUnit::kWordBytes;
  const LoadStoreUnit& unit = pipeline_.load_store_;
  const u8* const otherwise = getCurr();
  mov(esi, bytes);
  jmp(slowly);

  const u8* const code = getCurr();
  find_line(otherwise);
  touch_line();
  mov(ecx, ptr[rdx + Cache::kArrival * sizeof(i32)]);
  raise_to(ecx, at(&unit.lines_arrive_));
  mov(at(&unit.lines_arrive_), ecx);

  imul(edi, eax, 1 << LoadStoreUnit::kSizeBits);
  shl(r11, 32);
  lea(rdi, ptr[rdi + r11 + bytes]);
  mov(rcx, at(&unit.stores_));
  lea(rdx, ptr[rcx + 1]);
  mov(at(&unit.stores_), rdx);
  and_(ecx, unit.recent_.size() - 1);
  mov(ptr[place_of(unit.recent_.data()) + rcx * sizeof(LoadStoreUnit::Store)], rdi);
  const auto note_at = [&](unsigned offset) {
    find_word(ecx, offset);
    mov(last_store_to(rcx), rdi);
  };
  note_at(0);
  if (bytes > 1) note_at(bytes - 1);
  for (unsigned offset = kWordBytes; offset + kWordBytes < bytes; offset += kWordBytes) {
    note_at(offset);
  }
  ret();
  return code;
}

}  // namespace lbrsim::core
