// The beginning of a segment that comes from the legacy decoders. The front end's time is in eax,
// and the predecoder's in edi.
#include "models/core/generated/timing_writer.hpp"

namespace lbrsim::core {

void TimingWriter::write_decoding() {
  const FrontEnd& front_end = pipeline_.front_end_;
  const u8* const hand_back = getCurr();
  mov(at(&front_end.decoding_.goes_on), al);
  deliver_from_cache();
  begin_segment();

  align(64);
  decode_block_ = getCurr();
  mov(rcx, at(&front_end.uop_fills_));
  cmp(rcx, ptr[of_block(&TimedBlock::cached_until)]);
  seta(al);
  cmp(at(&front_end.decoding_.passed_branch), al);
  ja(hand_back);
  add(al, ptr[of_block(&TimedBlock::decodings)]);
  mov(ptr[of_block(&TimedBlock::decodings)], al);
  cmp(al, front_end.uop_cache_.fill_after);
  const std::size_t if_due = jump_if(kEqual);
  const u8* const counted = getCurr();
  start_decoders();
  const std::vector<std::size_t> if_missed = fetch_lines();
  const u8* const fetched = getCurr();
  decode();

  land(if_due);
  fill_uop_cache();
  jmp(counted);

  for (const std::size_t jump : if_missed) land(jump);
  vmovd(front_end_, eax);
  mov(at(&front_end.predecoded_), edi);
  lea(rax, ptr[segment_ - sizeof(TimedBlock)]);
  call(fetch_lines_);
  decode_segment_ = getCurr();
  vmovd(eax, front_end_);
  mov(edi, at(&front_end.predecoded_));
  jmp(fetched);
}

// These two are parts of FrontEnd::fetch_bytes. Here rcx has `uop_fills_`.
void TimingWriter::fill_uop_cache() {
  const FrontEnd& front_end = pipeline_.front_end_;
  mov(byte[of_block(&TimedBlock::decodings)], 0);
  lea(rax, ptr[rcx + front_end.uop_cache_.size]);
  mov(ptr[of_block(&TimedBlock::cached_until)], rax);
  movzx(eax, word[of_block(&TimedBlock::cached_size)]);
  add(at(&front_end.uop_fills_), rax);
}

void TimingWriter::start_decoders() {
  const FrontEnd& front_end = pipeline_.front_end_;
  const UopCacheConfig& uop_cache = front_end.uop_cache_;
  vmovd(eax, front_end_);
  raise_to(eax, ptr[fetch_queue_ - sizeof(Ticks)]);
  lea(edi, ptr[rax + (uop_cache.size != 0 ? ticks_of(uop_cache.switch_cycles) : 0)]);
  movzx(ecx, byte[place_of(&front_end.decoding_.goes_on)]);
  neg(ecx);
  cmovz(eax, edi);
  cmovnz(edi, at(&front_end.predecoded_));

  mov(esi, ptr[of_block(&TimedBlock::bytes)]);
  add(rsi, at(&front_end.decoding_.end));
  xor_(edx, edx);
  cmp(rsi, ptr[of_block(&TimedBlock::decoding) + offsetof(Decoding, end)]);
  cmovne(ecx, edx);
  for (const u8& state : front_end.states_) and_(at(&state), cl);
  vmovdqa(low(scratch_), ptr[of_block(&TimedBlock::decoding)]);
  vmovdqa(at(&front_end.decoding_), low(scratch_));
  movzx(ecx, byte[of_block(&TimedBlock::instructions)]);
  add(at(&front_end.decoded_instructions_), rcx);
}

// FrontEnd::fetch_lines, for one or two lines that are where they were. Returns the jumps for the
// other cases, in which it has changed nothing.
std::vector<std::size_t> TimingWriter::fetch_lines() {
  const FrontEnd& front_end = pipeline_.front_end_;
  const Reg64 first = rdx, last = rsi;
  std::vector<std::size_t> otherwise;
  mov(ecx, ptr[of_block(&TimedBlock::first_line)]);
  compare_with_tlb(front_end.tlb_, r11);
  otherwise.push_back(jump_if(kNotEqual));
  mov(first, ptr[of_block(&TimedBlock::first_line_place)]);
  mov(last, ptr[of_block(&TimedBlock::last_line_place)]);
  mov(ecx, ptr[first]);
  mov(r11d, ptr[last]);
  cmp(ecx, ptr[of_block(&TimedBlock::first_line)]);
  otherwise.push_back(jump_if(kNotEqual));
  cmp(r11d, ptr[of_block(&TimedBlock::last_line)]);
  otherwise.push_back(jump_if(kNotEqual));
  sub(r11d, ecx);
  mov(ecx, field(first, Cache::kRequested));
  test(field(last, Cache::kRequested), ecx);
  otherwise.push_back(jump_if(kEqual));

  add(ecx, at(&front_end.l1i_.uses_));  // That is one more.
  mov(field(first, Cache::kLastUse), ecx);
  add(ecx, r11d);
  mov(field(last, Cache::kLastUse), ecx);
  mov(at(&front_end.l1i_.uses_), ecx);
  mov(ecx, field(first, Cache::kArrival));
  raise_to(ecx, field(last, Cache::kArrival));
  cmp(ecx, eax);
  cmovg(eax, ecx);
  cmovg(edi, ecx);
  return otherwise;
}

// FrontEnd::decode, and then the rest of the beginning.
void TimingWriter::decode() {
  const FrontEnd& front_end = pipeline_.front_end_;
  const auto pass = [&](const Reg64& ticks, const u8& state, std::size_t offset) {
    static_assert(offsetof(Passage, cycles) == 1 && kCycle == bit(8));
    movzx(ticks.cvt32(), byte[place_of(&state)]);
    movzx(ticks.cvt32(), word[of_segment(&Segment::passages) + ticks * sizeof(Passage) + offset]);
    mov(at(&state), ticks.cvt8());
    and_(ticks.cvt32(), -kCycle);
  };
  pass(rsi, front_end.states_[0], offsetof(Passages, predecode));
  pass(rdx, front_end.states_[1], offsetof(Passages, decode));
  movzx(ecx, byte[of_segment(&Segment::queued)]);
  raise_to(eax, ptr[fetch_queue_ + rcx * sizeof(Ticks) - sizeof(Ticks)]);
  lea(r11d, ptr[rax - FrontEnd::kPredecodeLead]);
  raise_to(edi, r11d);
  add(edi, esi);
  mov(at(&front_end.predecoded_), edi);
  add(edx, eax);
  raise_to(edi, edx);
  vmovd(front_end_, edi);
  add(eax, ptr[of_segment(&Segment::rename_time)]);
  raise_to(eax, edi);
  vmovd(low(scratch_), eax);
  begin_segment();
}

}  // namespace lbrsim::core
