// The routines that all segments share: Pipeline::finish for one, and Pipeline::begin for the next.
// They read the Segment. An operand in memory may reach beyond the field that counts.
#include "models/core/generated/timing_writer.hpp"

namespace lbrsim::core {

const u8* TimingWriter::code_of(Joint joint) {
  for (const auto& [known, code] : joints_) {
    if (known == joint) return code;
  }
  return joints_.emplace_back(joint, write_joint(joint)).second;
}

// If a block comes next, rsi has its first segment, and before a leg's first block, edx has the
// most ticks that the leg can take. If a leg comes next, rsi has the last block's
// `in_first_btb_until`, and that leg's code comes back in r11.
const u8* TimingWriter::write_joint(Joint joint) {
  const FrontEnd& front_end = pipeline_.front_end_;
  align(64);
  const u8* const code = getCurr();
  if (joint.next == Joint::Next::leg) find_next_leg();
  joint.end == Joint::End::none ? leave_unless_in_time() : retire(joint);
  std::optional<std::size_t> if_surprised;
  if (joint.end >= Joint::End::branch) {
    vmovd(ptr[stamp_], low(retired_));
    add(stamp_, sizeof(Stamp));
    if (joint.end == Joint::End::taken_branch) take_branch();
    cmp(stamp_, at(&pipeline_.legs_.surprise_ends_at_));
    if_surprised = jump_if(kEqual);
  }

  const u8* const steered = getCurr();
  if (joint.next == Joint::Next::leg) {
    ret();
  } else {
    movzx(eax, byte[place_of(&front_end.decoding_.goes_on)]);
    neg(rax);
    if (joint.next == Joint::Next::block) {
      mov(segment_, rsi);
      or_(rax, at(&front_end.uop_fills_));
      cmp(rax, ptr[of_block(&TimedBlock::cached_until)]);
    } else {
      lea(segment_, ptr[segment_ + sizeof(Segment)]);
    }
    joint.next == Joint::Next::block ? ja(decode_block_) : jnz(decode_segment_);
    deliver_from_cache();
    begin_segment();
  }

  if (if_surprised) {
    land(*if_surprised);
    call(surprise_);
    jmp(steered);
  }
  return code;
}

// This and the decoders each leave in `scratch_` the earliest time at which rename can have taken
// the whole segment, and in rcx its entries in the fetch queue.
void TimingWriter::deliver_from_cache() {
  const Xmm first = low(scratch_);
  movzx(ecx, byte[of_segment(&Segment::queued)]);
  vpmaxsd(first, front_end_, ptr[fetch_queue_ + rcx * sizeof(Ticks) - sizeof(Ticks)]);
  vpaddd(front_end_, first, ptr[of_segment(&Segment::delivery_time)]);
  vpaddd(first, first, ptr[of_segment(&Segment::cached_rename_time)]);
}

void TimingWriter::begin_segment() {
  const Xmm unstalled = low(other_);
  const Xbyak::Address rename_time = ptr[of_segment(&Segment::rename_time)];
  const auto wait_for_room = [&](const Xmm& since, const Reg64& next, u8 Segment::*count) {
    movzx(eax, byte[of_segment(count)]);
    vpmaxsd(unstalled, since, ptr[next + rax * sizeof(Ticks) - sizeof(Ticks)]);
  };
  wait_for_room(scheduler_free_, reorder_buffer_, &Segment::slots);
  wait_for_room(unstalled, load_queue_, &Segment::loads);
  wait_for_room(unstalled, store_queue_, &Segment::stores);
  vpaddd(rename_free_, rename_free_, rename_time);
  vpmaxsd(unstalled, unstalled, rename_free_);
  vpmaxsd(rename_free_, unstalled, low(scratch_));
  vpsubd(unstalled, rename_free_, unstalled);
  vpaddd(front_end_wait_, front_end_wait_, unstalled);
  vpsubd(low(renamed_), rename_free_, rename_time);
  vpbroadcastd(renamed_, low(renamed_));
  vmovdqu(ptr[fetch_queue_ + pipeline_.front_end_.queue_.size_ * sizeof(Ticks)], renamed_);
  lea(fetch_queue_, ptr[fetch_queue_ + rcx * sizeof(Ticks)]);

  latest_in_all_lanes(backlog_);
  vpmaxsd(issued_, backlog_, renamed_);
  vpmovzxwd(other_, ptr[of_segment(&Segment::port_work)]);
  vpmaxsd(ports_, ports_, renamed_);
  vpaddd(ports_, ports_, other_);
  ret();
}

void TimingWriter::latest_in_all_lanes(const Ymm& lanes) {
  for (const u8 order : {0b01'00'11'10, 0b10'11'00'01}) {
    vpshufd(scratch_, lanes, order);
    vpmaxsd(lanes, lanes, scratch_);
  }
  vperm2i128(scratch_, lanes, lanes, 1);
  vpmaxsd(lanes, lanes, scratch_);
}

void TimingWriter::retire(Joint joint) {
  const Ymm& completed = scratch_;
  static_assert(kRetireLane == kLanes - 1);
  vpshufd(completed, times_, 0b11'11'11'11);
  vperm2i128(completed, completed, completed, 0x11);
  vpbroadcastd(other_, ptr[of_segment(&Segment::retire_time)]);
  vpaddd(retired_, retired_, other_);
  if (joint.uses_branch_unit) vpmaxsd(retired_, retired_, next_branch_retires_);
  vpmaxsd(retired_, retired_, completed);
  if (joint.end == Joint::End::fence) {
    vmovdqa(rename_free_, low(retired_));
  } else if (pipeline_.config_.model == Model::in_order) {
    vextracti128(rename_free_, times_, 1);
    vpshufd(rename_free_, rename_free_, kInOrderLane - kLanes / 2);
  }

  const Ymm& freed = other_;
  vpaddd(freed, retired_, constant(pipeline_.reuse_delay_));
  free_entries(reorder_buffer_, pipeline_.reorder_buffer_, &Segment::slots, joint.slots);
  if (joint.loads != 0) {
    free_entries(load_queue_, pipeline_.load_queue_, &Segment::loads, joint.loads);
  }
  if (joint.stores != 0) {
    vpmaxsd(freed, freed, lines_arrive_);
    free_entries(store_queue_, pipeline_.store_queue_, &Segment::stores, joint.stores);
  }

  vmovd(scheduler_free_, ptr[scheduler_ - sizeof(Ticks)]);
  Times long_wait = in_all_lanes(pipeline_.long_wait_);
  long_wait[kRetireLane] = -kUnrelated;  // It is no micro-op.
  vpaddd(renamed_, renamed_, constant(long_wait));
  vpcmpgtd(renamed_, times_, renamed_);
  vmovmskps(eax, renamed_);
  popcnt(eax, eax);
  vmovdqu(ptr[scheduler_ + pipeline_.scheduler_.size_ * sizeof(Ticks)], completed);
  lea(scheduler_, ptr[scheduler_ + rax * sizeof(Ticks)]);
}

// At the time in `other_`. Takes the entries too.
void TimingWriter::free_entries(const Reg64& next, const Queue& queue, u8 Segment::*count,
                                unsigned most) {
  for (unsigned done = 0; done < most; done += kLanes) {
    vmovdqu(ptr[next + (queue.size_ + done) * sizeof(Ticks)],
            most < kLanes ? low(other_) : static_cast<const Xmm&>(other_));
  }
  movzx(eax, byte[of_segment(count)]);
  lea(next, ptr[next + rax * sizeof(Ticks)]);
}

// Pipeline::take_branch. The host could not predict which branches are in the first level of the
// BTB.
void TimingWriter::take_branch() {
  const FrontEnd& front_end = pipeline_.front_end_;
  mov(rax, at(&front_end.btb_fills_));
  mov(rcx, ptr[rsi]);
  lea(rdx, ptr[rax + front_end.first_btb_]);
  cmp(rcx, rax);
  cmovb(rcx, rdx);
  mov(ptr[rsi], rcx);
  sbb(rcx, rcx);
  sub(rax, rcx);
  mov(at(&front_end.btb_fills_), rax);
  and_(ecx, front_end.bubble_);
  add(ecx, front_end.taken_gap_);
  vmovd(low(scratch_), ecx);
  vpaddd(last_taken_, last_taken_, low(scratch_));
  vpmaxsd(front_end_, front_end_, last_taken_);
  vmovdqa(last_taken_, front_end_);
  vpand(next_branch_retires_, retired_, constant(-kCycle));
  vpaddd(next_branch_retires_, next_branch_retires_, constant(pipeline_.taken_retire_gap_));
}

// LegTimer::meet_surprise. It leaves rsi and r11 alone.
const u8* TimingWriter::write_surprise() {
  const LegTimer& legs = pipeline_.legs_;
  const u8* const slowly = write_call_out([](Pipeline& pipeline, u64, u32, Ticks) {
    pipeline.legs_.meet_surprise();
    return 0;
  });
  const u8* const at_decode = getCurr();
  push(rsi);
  push(r11);
  call(slowly);
  pop(r11);
  pop(rsi);
  ret();

  const u8* const code = getCurr();
  mov(rax, at(&legs.next_surprise_));
  cmp(byte[rax + offsetof(Surprise, prediction)], static_cast<u8>(Prediction::wrong));
  jne(at_decode);
  or_(dword[stamp_ - sizeof(Stamp)], Stamp::kMispredicted);
  add(rax, sizeof(Surprise));
  mov(at(&legs.next_surprise_), rax);
  mov(eax, ptr[rax + offsetof(Surprise, branch)]);
  lea(rax, ptr[place_of(&legs.stamps_[1]) + rax * sizeof(Stamp)]);
  mov(at(&legs.surprise_ends_at_), rax);

  const Ticks refill = pipeline_.refill_time();
  vmovdqa(at(&pipeline_.lane_time(0)), times_);
  movzx(eax, byte[of_segment(&Segment::lane_count)]);
  vmovd(front_end_, ptr[place_of(&pipeline_.lane_time(0) - 1) + rax * sizeof(Ticks)]);
  vpaddd(front_end_, front_end_, constant(refill));
  vpmaxsd(front_end_, front_end_, rename_free_);
  vpsubd(low(scratch_), front_end_, rename_free_);
  vpminsd(low(scratch_), low(scratch_), constant(refill + pipeline_.time_to_fill_));
  vmovd(eax, low(scratch_));
  add(at(&pipeline_.top_down_.bad_speculation), rax);
  vmovdqa(rename_free_, front_end_);
  vpminsd(last_taken_, last_taken_, front_end_);
  mov(byte[place_of(&pipeline_.front_end_.decoding_.goes_on)], 0);
  ret();
  return code;
}

void TimingWriter::leave_unless_in_time() {
  vmovd(eax, low(retired_));
  add(eax, edx);
  cmp(eax, at(&pipeline_.legs_.end_time_));
  jge(leave_joint_);
}

// Early, as the host will often have guessed wrong, and a leg ahead for the data.
void TimingWriter::find_next_leg() {
  mov(rcx, at(&pipeline_.legs_.next_code_));
  add(rcx, sizeof(LegTimer::Listed));
  mov(at(&pipeline_.legs_.next_code_), rcx);
  mov(r11, ptr[rcx]);
  mov(rdx, ptr[rcx + sizeof(LegTimer::Listed) + offsetof(LegTimer::Listed, first_segment)]);
  prefetcht0(ptr[rdx - kLineBytes]);
  prefetcht0(ptr[rdx]);
}

}  // namespace lbrsim::core
