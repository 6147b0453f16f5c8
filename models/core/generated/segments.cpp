// A segment's own code: what it waits for, its accesses and its results.
#include "models/core/generated/timing_writer.hpp"

namespace lbrsim::core {
namespace {

constexpr unsigned kLowLanes = kLanes / 2;

}  // namespace

// For the joint that begins the segment: by when each group of ports would let it issue. No group's
// work is more than the port time, so only the old backlog can delay it. The host can then find the
// maximum while it works out rename.
void TimingWriter::find_backlog(const Segment& segment) {
  Times lead = in_all_lanes(kUnrelated);
  for (unsigned group = 0; group < kLanes; ++group) {
    if (segment.port_work[group] != 0) lead[group] = segment.port_work[group] - segment.port_time;
  }
  vpaddd(backlog_, ports_, constant(lead));
}

// `uses` begins with its block.
void TimingWriter::write_segment(Cursor& cursor, Uses uses) {
  const Segment& segment = *cursor.segment;
  const Times* more_inputs = cursor.column;
  cursor.column += std::max<unsigned>(segment.input_count, kUsualInputs) - kUsualInputs;
  if (segment.has_rare_ports) {
    write_rare_ports(segment, cursor.column);
    cursor.column += kGroupVectors - 1;
  }
  vpaddd(times_, issued_, constant(segment.after_start));
  for (unsigned input = 0; input < segment.input_count; ++input) {
    vpbroadcastd(scratch_, at(&pipeline_.times_[segment.inputs[input]]));
    wait_for(input < kUsualInputs ? segment.after_input[input] : *more_inputs++);
  }
  if (segment.guesses != 0) add(qword[place_of(&pipeline_.guessed_instructions_)], segment.guesses);
  for (unsigned left = segment.access_count; left > 0; --left) write_access(cursor, uses);
}

// A group without work here is left behind, and catches up when it next has some.
void TimingWriter::write_rare_ports(const Segment& segment, const Times* rare_work) {
  for (unsigned vector = 1; vector < kGroupVectors; ++vector) {
    const Times work = *rare_work++;
    if (latest(work) == 0) continue;
    const Xbyak::Address free = at(&pipeline_.ports_.free_[vector]);
    vpmaxsd(scratch_, renamed_, free);
    vpaddd(scratch_, scratch_, constant(work));
    vmovdqa(free, scratch_);
    vpaddd(scratch_, scratch_, constant(work > 0 ? in_all_lanes(-segment.port_time) : kUnrelated));
    vpmaxsd(issued_, issued_, scratch_);
  }
  latest_in_all_lanes(issued_);
}

// For the time in `scratch_`.
void TimingWriter::wait_for(const Times& column) {
  vpaddd(scratch_, scratch_, constant(column));
  vpmaxsd(times_, times_, scratch_);
}

void TimingWriter::write_access(Cursor& cursor, Uses uses) {
  const Access& access = *cursor.access++;
  const auto word = [&](unsigned place) { return ptr[uses_ - (place + 1) * sizeof(u64)]; };
  if (access.kind == Access::Kind::load) {
    mov(rax, word(uses[access.position].load));
    mov(esi, access.address[0] | access.address[1] << 8);
    call(loads_[access.bytes]);
    return wait_for(*cursor.column++);
  }
  mov(rax, word(uses[access.position].store));
  if (access.lane >= kLowLanes) vextracti128(low(scratch_), times_, 1);
  vpextrd(r11d, low(access.lane < kLowLanes ? times_ : scratch_), access.lane % kLowLanes);
  if (access.kind == Access::Kind::store) return call(stores_[access.bytes]);
  call(divide_);
  wait_for(*cursor.column++);
}

void TimingWriter::write_results(const Segment& segment, Values unread) {
  bool has_high_half = false;
  for (unsigned value = 0; value < kValueCount; ++value) {
    const int lane = segment.lane_of[value];
    if (lane < 0 || (unread & bit(value)) != 0) continue;
    if (lane >= int{kLowLanes} && !std::exchange(has_high_half, true)) {
      vextracti128(low(scratch_), times_, 1);
    }
    const Xmm half = low(lane < int{kLowLanes} ? times_ : scratch_);
    if (lane % kLowLanes == 0) {
      vmovd(at(&pipeline_.times_[value]), half);
    } else {
      vpextrd(at(&pipeline_.times_[value]), half, lane % kLowLanes);
    }
  }
}

}  // namespace lbrsim::core
