// The beginning of a segment that comes from the legacy decoders. The front end's time is in eax.
#include "models/core/generated/timing_writer.hpp"

namespace lbrsim::core {

void TimingWriter::write_decoding() {
  const FrontEnd& front_end = pipeline_.front_end_;
  decode_segment_ = getCurr();
  vmovd(eax, front_end_);
  decode();

  align(64);
  decode_block_ = getCurr();
  mov(rcx, at(&front_end.uop_fills_));
  xor_(eax, eax);
  cmp(rcx, ptr[of_block(&TimedBlock::cached_until)]);
  seta(al);
  cmp(at(&front_end.passed_branch_), al);
  const std::size_t if_handed_back = jump_if(kAbove);
  count_decoding();
  start_decoders();
  const std::vector<std::size_t> if_missed = fetch_lines();
  const u8* const fetched = getCurr();
  decode();

  land(if_handed_back);
  mov(at(&front_end.is_decoding_), al);
  deliver_from_cache();
  begin_segment();

  for (const std::size_t jump : if_missed) land(jump);
  vmovd(front_end_, eax);
  lea(rax, ptr[segment_ - sizeof(TimedBlock)]);
  call(fetch_lines_);
  vmovd(eax, front_end_);
  jmp(fetched);
}

// These two are FrontEnd::fetch_bytes. Here rcx has `uop_fills_`, and eax is 1 if the block is not
// cached.
void TimingWriter::count_decoding() {
  const FrontEnd& front_end = pipeline_.front_end_;
  const Xbyak::Address cached_until = ptr[of_block(&TimedBlock::cached_until)];
  const Xbyak::Address decodings = ptr[of_block(&TimedBlock::decodings)];
  add(al, decodings);
  lea(rdi, ptr[rcx + front_end.uop_cache_.size]);
  movzx(esi, word[of_block(&TimedBlock::cached_size)]);
  xor_(edx, edx);
  cmp(eax, front_end.uop_cache_.fill_after);
  cmove(eax, edx);
  cmovne(rdi, cached_until);
  cmovne(esi, edx);
  mov(decodings, al);
  mov(cached_until, rdi);
  add(rcx, rsi);
  mov(at(&front_end.uop_fills_), rcx);
}

// edx is 0.
void TimingWriter::start_decoders() {
  const FrontEnd& front_end = pipeline_.front_end_;
  const UopCacheConfig& uop_cache = front_end.uop_cache_;
  vmovd(eax, front_end_);
  raise_to(eax, ptr[fetch_queue_ - sizeof(Ticks)]);
  lea(edi, ptr[rax + (uop_cache.size != 0 ? ticks_of(uop_cache.switch_cycles) : 0)]);
  movzx(ecx, byte[place_of(&front_end.is_decoding_)]);
  neg(ecx);
  cmovz(eax, edi);
  cmovnz(edi, at(&front_end.predecoded_));
  mov(at(&front_end.predecoded_), edi);

  mov(rsi, ptr[of_block(&TimedBlock::address)]);
  cmp(rsi, at(&front_end.decoded_up_to_));
  cmovne(ecx, edx);
  and_(at(&front_end.predecode_state_), ecx);
  and_(at(&front_end.decode_state_), ecx);
  movzx(ecx, word[of_block(&TimedBlock::bytes)]);
  add(rsi, rcx);
  mov(at(&front_end.decoded_up_to_), rsi);
  mov(byte[place_of(&front_end.is_decoding_)], 1);
  movzx(ecx, byte[of_block(&TimedBlock::has_branch)]);
  mov(at(&front_end.passed_branch_), cl);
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
  mov(first, ptr[of_block(&TimedBlock::first_line_place)]);
  mov(r11d, ptr[of_block(&TimedBlock::last_line)]);
  mov(last, ptr[of_block(&TimedBlock::last_line_place)]);
  cmp(ecx, ptr[first]);
  otherwise.push_back(jump_if(kNotEqual));
  cmp(r11d, ptr[last]);
  otherwise.push_back(jump_if(kNotEqual));
  sub(r11d, ecx);
  cmp(r11d, 1);
  otherwise.push_back(jump_if(kAbove));
  mov(edi, field(first, Cache::kRequested));
  test(field(last, Cache::kRequested), edi);
  otherwise.push_back(jump_if(kEqual));
  compare_with_tlb(front_end.tlb_);
  otherwise.push_back(jump_if(kNotEqual));

  mov(ecx, at(&front_end.l1i_.uses_));
  inc(ecx);
  mov(field(first, Cache::kLastUse), ecx);
  add(ecx, r11d);
  mov(field(last, Cache::kLastUse), ecx);
  mov(at(&front_end.l1i_.uses_), ecx);
  mov(ecx, field(first, Cache::kArrival));
  raise_to(ecx, field(last, Cache::kArrival));
  cmp(ecx, eax);
  cmovg(eax, ecx);
  cmovle(ecx, at(&front_end.predecoded_));
  mov(at(&front_end.predecoded_), ecx);
  return otherwise;
}

// FrontEnd::decode, and then the rest of the beginning.
void TimingWriter::decode() {
  const FrontEnd& front_end = pipeline_.front_end_;
  const auto pass = [&](const Reg64& ticks, const u32& state, std::size_t offset) {
    mov(ticks.cvt32(), at(&state));
    const Xbyak::RegExp passage = of_segment(&Segment::passages) + ticks * sizeof(Passage) + offset;
    movzx(edx, byte[passage + offsetof(Passage, state_after)]);
    mov(at(&state), edx);
    movzx(ticks.cvt32(), byte[passage + offsetof(Passage, cycles)]);
    shl(ticks.cvt32(), Stamp::kFractionBits);
  };
  pass(rsi, front_end.predecode_state_, offsetof(Passages, predecode));
  pass(rdi, front_end.decode_state_, offsetof(Passages, decode));
  movzx(ecx, byte[of_segment(&Segment::queued)]);
  raise_to(eax, ptr[fetch_queue_ + rcx * sizeof(Ticks) - sizeof(Ticks)]);
  lea(edx, ptr[rax - FrontEnd::kPredecodeLead]);
  raise_to(edx, at(&front_end.predecoded_));
  add(edx, esi);
  mov(at(&front_end.predecoded_), edx);
  add(edi, eax);
  raise_to(edi, edx);
  vmovd(front_end_, edi);
  add(eax, ptr[of_segment(&Segment::rename_time)]);
  raise_to(eax, edi);
  vmovd(low(scratch_), eax);
  begin_segment();
}

}  // namespace lbrsim::core
