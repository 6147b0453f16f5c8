// The usual cases of loads and stores, with a routine for each size.
#include "models/core/generated/timing_writer.hpp"

namespace lbrsim::core {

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
  fill_line_ = write_fill_line();
  for (unsigned bytes = 1; bytes <= kMostAccessBytes; ++bytes) {
    loads_[bytes] = write_load(bytes, load_slowly);
    stores_[bytes] = write_store(bytes, store_slowly);
  }
}

void TimingWriter::raise_to(const Xbyak::Reg32& time, const Xbyak::Operand& least) {
  cmp(time, least);
  cmovl(time, least);
}

// Tlb::holds, for the line in ecx. It changes that and `slot`.
void TimingWriter::compare_with_tlb(const Tlb& tlb, const Reg64& slot) {
  shr(ecx, isa::kPageShift - kLineShift);
  lea(slot.cvt32(), ptr[rcx * sizeof(u32)]);
  and_(slot.cvt32(), tlb.slot_mask_ * sizeof(u32));
  add(slot, at(&tlb.held_));
  cmp(ecx, ptr[slot]);
}

// Puts the Cache::Place for the host address in rax into rdx. At `if_missed`, ecx has the line.
void TimingWriter::find_line(const u8* if_missed, const u8* slowly) {
  const LoadStoreUnit& unit = pipeline_.load_store_;
  rorx(rcx, rax, kLineShift);
  mov(edx, ecx);
  and_(edx, unit.places_.size() - 1);
  mov(rdx, ptr[place_of(unit.places_.data()) + rdx * sizeof(Cache::Place)]);
  cmp(ecx, ptr[rdx]);
  jne(if_missed);
  compare_with_tlb(unit.tlb_, rdi);
  jne(slowly);
}

void TimingWriter::touch_line() {
  vpaddd(l1d_uses_, l1d_uses_, constant(1));
  vmovd(field(rdx, Cache::kLastUse), low(l1d_uses_));
}

// These two are LoadStoreUnit::last_store_to, for rax plus `offset`.
void TimingWriter::find_word(const Xbyak::Reg32& into, unsigned offset) {
  offset == 0 ? mov(into, eax) : lea(into, ptr[rax + offset]);
  and_(into, (pipeline_.load_store_.by_word_.size() - 1) * LoadStoreUnit::kWordBytes);
}

Xbyak::Address TimingWriter::last_store_to(const Reg64& word, std::size_t part) const {
  return ptr[place_of(pipeline_.load_store_.by_word_.data()) + part +
             word * (sizeof(LoadStoreUnit::Store) / LoadStoreUnit::kWordBytes)];
}

// LoadStoreUnit::load, of the host address in rax. esi has the Access's two `address` bytes.
const u8* TimingWriter::write_load(unsigned bytes, const u8* slowly) {
  const LoadStoreUnit& unit = pipeline_.load_store_;
  const u8* const otherwise = getCurr();
  mov(r11d, bytes);
  jmp(slowly);

  const u8* const if_missed = write_load_miss(bytes, otherwise);

  align(32);
  const u8* const code = getCurr();
  find_line(if_missed, otherwise);
  const auto time_at = [&](const Reg64& word) {
    return last_store_to(word, offsetof(LoadStoreUnit::Store, time));
  };
  find_word(edi, 0);
  imul(r11d, eax, 1 << LoadStoreUnit::kSizeBits);
  add(r11d, bytes);
  if (bytes == 1) {
    mov(ecx, time_at(rdi));
    xor_(r11d, last_store_to(rdi));
  } else {
    // Each Store then has its time above the bits in which its key differs.
    find_word(ecx, bytes - 1);
    mov(rcx, last_store_to(rcx));
    xor_(rcx, r11);
    xor_(r11d, last_store_to(rdi));
    or_(r11d, ecx);
    shr(rcx, 32);
    raise_to(ecx, time_at(rdi));
    test(r11d, r11d);
  }
  lea(edi, ptr[rcx + unit.forwarding_]);
  cmovnz(edi, field(rdx, Cache::kArrival));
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

  const u8* const if_missed = getCurr();
  call(fill_line_);
  test(rdx, rdx);
  jz(otherwise);
  const std::size_t if_filled = jump_if(kNotEqual);

  align(32);
  const u8* const code = getCurr();
  find_line(if_missed, otherwise);
  touch_line();
  vpbroadcastd(scratch_, field(rdx, Cache::kArrival));
  land(if_filled);
  vpmaxsd(lines_arrive_, lines_arrive_, scratch_);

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
