// The writer's memory, and the code of legs: that of each segment, with joints in between.
#include "models/core/generated/timing_writer.hpp"

namespace lbrsim::core {

TimingWriter::TimingWriter(Pipeline& pipeline)
    : Emitter({region.at(kCode), kEnd - kCode}), pipeline_(pipeline) {
  clear();
}

void TimingWriter::clear() {
  joints_.clear();
  constants_.clear();
  constants_end_ = 0;
  setSize(0);
  write_gates();
  write_accesses();
  write_decoding();
}

Xbyak::RegExp TimingWriter::place_of(const void* part) const {
  return base_ + (distance(&pipeline_, part) - kBias);
}

// Most recur in many blocks, so sharing them spares the host's caches.
Xbyak::Address TimingWriter::constant(Times lanes) {
  char* const candidate = reinterpret_cast<char*>(region.at(constants_end_));
  std::memcpy(candidate, &lanes, sizeof lanes);
  const auto [found, is_new] = constants_.emplace(candidate, sizeof lanes);
  if (is_new) constants_end_ += sizeof lanes;
  return ptr[rip + static_cast<const void*>(found->data())];
}

// There is one before each segment, and one after the last.
std::vector<TimingWriter::Joint> TimingWriter::joints_of(std::span<isa::Block* const> blocks,
                                                         bool ends_taken) {
  using enum Joint::End;
  constexpr u8 kHalf = kLanes / 2;
  std::vector<Joint> joints{{none, Joint::Next::block}};
  for (const isa::Block* block : blocks) {
    for (const Segment& segment : timing_of(*block).segments()) {
      const bool is_wide =
          segment.slots > kLanes || std::max(segment.loads, segment.stores) > kHalf;
      const auto entries = [&](u8 count) -> u8 {
        return is_wide ? kLanes : count != 0 ? kHalf : 0;
      };
      joints.push_back({.end = segment.ends_with_fence ? fence : plain,
                        .next = Joint::Next::segment,
                        .uses_branch_unit = segment.ends_with_branch,
                        .slots = is_wide ? u8{Queue::kMostAtOnce} : u8{kLanes},
                        .loads = entries(segment.loads),
                        .stores = entries(segment.stores)});
    }
    joints.back().next = Joint::Next::block;
    if (block->branch != BranchKind::none) joints.back().end = branch;
  }
  joints.back().next = Joint::Next::leg;
  if (ends_taken) joints.back().end = taken_branch;
  return joints;
}

// For each segment, the values that a later one replaces before any reads them.
std::vector<Values> TimingWriter::unread_results_of(std::span<isa::Block* const> blocks) {
  std::vector<Values> unread;
  Values replaced = 0;
  for (auto block = blocks.rbegin(); block != blocks.rend(); ++block) {
    const std::span<const Segment> segments = timing_of(**block).segments();
    for (auto segment = segments.rbegin(); segment != segments.rend(); ++segment) {
      unread.insert(unread.begin(), replaced);
      for (unsigned value = 0; value < kValueCount; ++value) {
        if (segment->lane_of[value] >= 0) replaced |= bit(value);
      }
      for (const u8 input : segment->inputs) replaced &= ~bit(input);
    }
  }
  return unread;
}

const u8* TimingWriter::write_leg(std::span<isa::Block* const> blocks, Uses uses, bool ends_taken,
                                  u64 most_cycles) {
  region.provide(kCode + getSize(), kMostLegBytes);
  const std::vector<Joint> joints = joints_of(blocks, ends_taken);
  std::vector<const u8*> routines(joints.size());
  std::ranges::transform(joints, routines.begin(), [&](Joint joint) { return code_of(joint); });

  align(16);
  const u8* const code = getCurr();
  mov(edx, ticks_of(most_cycles));
  const std::vector<Values> unread_results = unread_results_of(blocks);
  auto unread = unread_results.begin();
  auto joint = routines.begin();
  unsigned instructions = 0;
  for (const isa::Block* block : blocks) {
    const TimedBlock& timed = timing_of(*block);
    Cursor cursor = timed.start();
    mov(rsi, reinterpret_cast<u64>(cursor.segment));
    do {
      find_backlog(*cursor.segment);
      call(*joint++);
      write_segment(cursor, uses.subspan(instructions));
      write_results(*cursor.segment, *unread++);
    } while (!cursor.segment++->is_last);
    instructions += timed.instructions;
  }
  if (const unsigned words = words_of(uses, instructions)) sub(uses_, words * sizeof(u64));
  if (ends_taken) mov(rsi, reinterpret_cast<u64>(&timing_of(*blocks.back()).in_first_btb_until));
  call(*joint);
  jmp(r11);
  return code;
}

}  // namespace lbrsim::core
