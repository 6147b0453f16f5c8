// The ways into and out of timing code, and its calls to C++.
#include "models/core/generated/timing_writer.hpp"

namespace lbrsim::core {

// Those that a C++ function preserves and never looks at.
void TimingWriter::for_each_cursor(auto visit) {
  visit(uses_, &pipeline_.legs_.next_uses_);
  visit(reorder_buffer_, &pipeline_.reorder_buffer_.next_);
  visit(load_queue_, &pipeline_.load_queue_.next_);
  visit(store_queue_, &pipeline_.store_queue_.next_);
  visit(scheduler_, &pipeline_.scheduler_.next_);
}

void TimingWriter::for_each_time(auto visit) {
  visit(rename_free_, &pipeline_.renamed_);
  visit(retired_, &pipeline_.retired_);
  visit(next_branch_retires_, &pipeline_.next_branch_retires_);
  visit(scheduler_free_, &pipeline_.scheduler_free_);
  visit(front_end_, &pipeline_.front_end_.time_);
  visit(last_taken_, &pipeline_.front_end_.last_taken_);
  visit(front_end_wait_, &pipeline_.legs_.front_end_wait_);
  visit(l1d_uses_, &pipeline_.load_store_.l1d_.uses_);
  visit(lines_arrive_, &pipeline_.load_store_.lines_arrive_);
  visit(renamed_, &pipeline_.legs_.renamed_);
  visit(issued_, &pipeline_.legs_.issued_);
}

void TimingWriter::spill() {
  for_each_time([&](const Xmm& held, const void* time) { vmovd(at(time), Xmm(held.getIdx())); });
  vmovdqa(at(&pipeline_.lane_time(0)), times_);
  vmovdqa(at(pipeline_.ports_.free_.data()), ports_);
  mov(at(&pipeline_.front_end_.queue_.next_), fetch_queue_);
  mov(at(&pipeline_.legs_.next_stamp_), stamp_);
  mov(at(&pipeline_.last_segment_), segment_);
}

void TimingWriter::fill() {
  for_each_time([&](const Xmm& held, const void* time) { vpbroadcastd(held, at(time)); });
  vmovdqa(times_, at(&pipeline_.lane_time(0)));
  vmovdqa(ports_, at(pipeline_.ports_.free_.data()));
  mov(fetch_queue_, at(&pipeline_.front_end_.queue_.next_));
  mov(stamp_, at(&pipeline_.legs_.next_stamp_));
  mov(segment_, at(&pipeline_.last_segment_));
}

void TimingWriter::write_gates() {
  const std::array callee_saved{rbx, rbp, r12, r13, r14, r15};
  enter_ = getCurr<void (*)()>();
  for (const Reg64& saved : callee_saved) push(saved);
  mov(base_, reinterpret_cast<u64>(&pipeline_) + kBias);
  for_each_cursor([&](const Reg64& held, const void* cursor) { mov(held, at(cursor)); });
  fill();
  mov(rax, at(&pipeline_.legs_.next_code_));
  jmp(qword[rax]);

  leave_joint_ = getCurr();
  pop(rax);
  leave_ = getCurr();
  spill();
  for_each_cursor([&](const Reg64& held, const void* cursor) { mov(at(cursor), held); });
  for (auto saved = callee_saved.rbegin(); saved != callee_saved.rend(); ++saved) pop(*saved);
  vzeroupper();
  ret();

  fetch_lines_ = write_call_out([](Pipeline& pipeline, u64 block, u32, Ticks) {
    pipeline.front_end_.fetch_lines(*reinterpret_cast<const TimedBlock*>(block));
    return 0;
  });
  surprise_ = write_surprise();
  divide_ = write_call_out([](Pipeline& pipeline, u64 division, u32, Ticks least_end) {
    return pipeline.divide(std::bit_cast<isa::Division>(division), least_end);
  });
}

const u8* TimingWriter::write_call_out(Helper helper) {
  const Xbyak::Address host_stack = at(&pipeline_.legs_.host_stack_);
  const u8* const code = getCurr();
  spill();
  vmovdqu(at(pipeline_.legs_.backlog_.data()), backlog_);
  mov(host_stack, rsp);
  and_(rsp, -16);
  lea(rdi, at(&pipeline_));
  mov(edx, esi);
  mov(rsi, rax);
  mov(ecx, r11d);
  mov(rax, reinterpret_cast<u64>(helper));
  call(rax);
  mov(rsp, host_stack);
  vmovd(low(scratch_), eax);
  vpbroadcastd(scratch_, low(scratch_));
  fill();
  vmovdqu(backlog_, at(pipeline_.legs_.backlog_.data()));
  ret();
  return code;
}

}  // namespace lbrsim::core
