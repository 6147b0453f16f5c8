// Loads and stores that miss the L1 and hit the L2. Any other miss is left to C++, and is found
// before anything has changed.
#include "models/core/generated/timing_writer.hpp"

namespace lbrsim::core {

// LoadStoreUnit::load_slowly, where no store is near. It takes what `write_load` does.
const u8* TimingWriter::write_load_miss(unsigned bytes, const u8* slowly) {
  constexpr u32 kNear = 2 * kLineBytes << LoadStoreUnit::kSizeBits;
  const u8* const code = getCurr();
  imul(edx, eax, -(1 << LoadStoreUnit::kSizeBits));
  for (const unsigned offset : {0U, bytes - 1}) {
    find_word(edi, offset);
    mov(edi, last_store_to(rdi));
    lea(edi, ptr[rdi + rdx + kNear]);
    cmp(edi, 2 * kNear);
    jb(slowly);
  }
  vmovdqa(at(&pipeline_.lane_time(0)), times_);
  vmovd(r11d, low(issued_));
  movzx(edx, sil);
  raise_to(r11d, ptr[place_of(pipeline_.times_.data()) + rdx * sizeof(Ticks)]);
  movzx(edx, si);
  shr(edx, 8);
  raise_to(r11d, ptr[place_of(pipeline_.times_.data()) + rdx * sizeof(Ticks)]);
  call(fill_line_);
  test(rdx, rdx);
  jz(slowly);
  ret();
  return code;
}

// LoadStoreUnit::access, for the line in ecx at the time in r11d. The result is in all lanes of
// `scratch_`. If it cannot, rdx is 0, and rax, rsi and r11 are as they were.
const u8* TimingWriter::write_fill_line() {
  const LoadStoreUnit& unit = pipeline_.load_store_;
  constexpr unsigned kFirstWordAhead = 3, kWordsAhead = 2;
  const Cache &l1 = unit.l1d_, &l2 = pipeline_.l2_;
  const u8* const give_up = getCurr();
  xor_(edx, edx);
  ret();

  const u8* const code = getCurr();
  vmovd(low(scratch_), ecx);
  vpbroadcastd(scratch_, low(scratch_));
  compare_with_tlb(unit.tlb_, rdi);
  jne(give_up);
  // Misses come in bursts, and the trail tells which addresses are next.
  for (unsigned word = kFirstWordAhead; word < kFirstWordAhead + kWordsAhead; ++word) {
    mov(rdi, ptr[uses_ - word * sizeof(u64)]);
    find_set(rdi, l2, rdi);
    prefetcht0(ptr[rdi]);
    prefetcht0(field(rdi, Cache::kArrival));
  }
  find_set(rdi, l2, rax);
  find_set(rdx, l1, rax);
  for (u32 group = 0; group < l1.set_size_; group += Cache::kGroupSize) {
    vpcmpeqd(other_, scratch_, field(rdx, group));
    vptest(other_, other_);
    jnz(give_up);
  }
  std::vector<std::size_t> if_found;
  for (u32 group = 0; group < l2.set_size_; group += Cache::kGroupSize) {
    if (group != 0) add(rdi, Cache::kGroupSize * sizeof(i32));
    vpcmpeqd(other_, scratch_, ptr[rdi]);
    vmovmskps(ecx, other_);
    tzcnt(ecx, ecx);
    group + Cache::kGroupSize < l2.set_size_ ? if_found.push_back(jump_if(kAboveOrEqual))
                                             : jc(give_up);
  }
  for (const std::size_t jump : if_found) land(jump);
  lea(rdi, ptr[rdi + rcx * sizeof(i32)]);
  cmp(dword[rdi + Cache::kRequested * sizeof(i32)], 0);
  je(give_up);

  mov(ecx, at(&l2.uses_));
  inc(ecx);
  mov(at(&l2.uses_), ecx);
  mov(field(rdi, Cache::kLastUse), ecx);
  lea(esi, ptr[r11 + l2.latency_]);
  raise_to(esi, field(rdi, Cache::kArrival));

  find_oldest(l1);
  rorx(rcx, rax, kLineShift);
  mov(ptr[rdx], ecx);
  mov(field(rdx, Cache::kArrival), esi);
  touch_line();
  inc(qword[place_of(&l1.fills_)]);
  and_(ecx, unit.places_.size() - 1);
  mov(ptr[place_of(unit.places_.data()) + rcx * sizeof(Cache::Place)], rdx);
  if (unit.hit_latency_ > l2.latency_) {
    lea(ecx, ptr[r11 + unit.hit_latency_]);
    raise_to(esi, ecx);
  }
  vmovd(low(scratch_), esi);
  vpbroadcastd(scratch_, low(scratch_));
  ret();
  return code;
}

// Cache::set_of, for a host address.
void TimingWriter::find_set(const Reg64& into, const Cache& cache, const Reg64& address) {
  rorx(into, address, kLineShift);
  and_(into.cvt32(), cache.set_mask_);
  imul(into, into, static_cast<int>(cache.set_size_ * sizeof(i32)));
  add(into, at(&cache.fields_));
}

// Cache::oldest_in, from the L1's set in rdx to a place there.
void TimingWriter::find_oldest(const Cache& l1) {
  for (u32 group = 0; group * kLanes < l1.ways_; ++group) {
    const Ymm& keys = group == 0 ? other_ : scratch_;
    vpsubd(keys, l1d_uses_, field(rdx, group * Cache::kGroupSize + Cache::kLastUse));
    vpminud(keys, keys, constant(Cache::kOldest));
    vpslld(keys, keys, std::countr_zero(kMaxWays));
    vpor(keys, keys, constant(l1.way_numbers_[group]));
    if (group != 0) vpmaxsd(other_, other_, keys);
  }
  latest_in_all_lanes(other_);
  vmovd(ecx, low(other_));
  if (l1.ways_ > kLanes) {
    imul(edi, ecx, Cache::kGroupSize / kLanes);
    and_(edi, (kMaxWays / kLanes - 1) * Cache::kGroupSize);
    lea(rdx, ptr[rdx + rdi * sizeof(i32)]);
  }
  and_(ecx, kLanes - 1);
  lea(rdx, ptr[rdx + rcx * sizeof(i32)]);
}

}  // namespace lbrsim::core
