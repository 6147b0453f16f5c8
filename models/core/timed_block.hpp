// All that the pipeline needs to know about a block, worked out once when it is first run.
//
// Every time within a run of micro-ops is the latest of a few inputs, each plus a fixed delay. The
// inputs are the run's start, the registers that it reads, and when the data of each load arrive.
// So a block is cut into segments with a vector lane for each instruction, and each input has a
// column of delays. Timing a segment takes one vector add and one maximum for each input.
#pragma once

#include "isa/cpu.hpp"
#include "models/core/decoders.hpp"
#include "models/core/dependencies.hpp"
#include "models/core/host_cache.hpp"
#include "models/core/ports.hpp"

namespace lbrsim::core {

// When the segment can have retired.
inline constexpr unsigned kRetireLane = kLanes - 1;
// On an in-order core, when the next segment can begin.
inline constexpr unsigned kInOrderLane = kRetireLane - 1;

inline constexpr unsigned kUsualInputs = 4;
inline constexpr unsigned kMostInputs = 12;
// Most segments write none of the values from here on.
inline constexpr unsigned kUsualValues = 3 * kLanes;

// Something whose time depends on more than the code.
struct Access {
  enum class Kind : u8 { load, store, division };

  Kind kind;  // All but a store have a column.
  u8 position;
  u8 bytes;
  u8 lane;
  // What a load's address waits for: a Value, or kValueCount plus a lane.
  std::array<u8, 2> address;
};

// A lane, for timing one instruction at a time.
struct Step {
  u8 position;  // Of the instruction with which it retires.
  bool stores;
  u16 renamed;  // After the segment's start.
  u16 retires;  // What it adds to the time of retirement, at least.
  u16 latency;  // In cycles.
};

// Timing code reads only the first of the host's cache lines.
struct alignas(64) Segment {
  std::array<u16, kLanes> port_work;  // For the first vector of groups.
  Ticks rename_time;
  Ticks retire_time;
  Ticks delivery_time;       // From the micro-op cache.
  Ticks cached_rename_time;  // The longer of that and the rename time.
  u8 queued;                 // These four are entries in queues.
  u8 slots;
  u8 loads;
  u8 stores;
  Passages passages;
  u8 lane_count;
  u8 guesses;
  bool has_rare_ports;
  bool ends_with_fence;

  Times after_start;
  std::array<Times, kUsualInputs> after_input;
  Ticks port_time;  // The most that it adds to any group.
  u8 access_count;
  u8 input_count;
  bool has_rare_work;  // More than the usual inputs, ports beyond the first vector, or a guess.
  bool has_rare_results;
  bool holds_rename;  // It ends with a fence, or the core is in-order.
  bool ends_with_branch;
  bool is_last;
  std::array<u8, kMostInputs> inputs;
  std::array<i8, kValueCount> lane_of;  // For each Value; negative if the segment leaves it alone.
};

// Where the timing of a block has got to. A segment's columns are those of its inputs beyond the
// usual ones, then its rare port work, and then those of its accesses.
struct Cursor {
  const Segment* segment;
  const Times* column;
  const Access* access;
};

// Where the legacy decoders are.
struct alignas(16) Decoding {
  u64 end = 0;
  bool goes_on = false;
  bool passed_branch = false;
};

// Its arrays follow it in the same allocation, as the host's caches would miss once for each.
struct alignas(64) TimedBlock : isa::BlockNotes {
  u16 columns_at = 0;  // In bytes from the first segment.
  u16 accesses_at = 0;
  u16 steps_at = 0;
  u32 most_cycles = 0;    // See Pipeline::most_cycles().
  u32 serial_cycles = 0;  // For a system instruction, which has no segments.

  // The front end's state for this block: see FrontEnd.
  alignas(64) mutable u64 cached_until = 0;
  mutable u64 in_first_btb_until = 0;
  mutable i32* first_line_place = nullptr;  // Where the L1I last had these two.
  mutable i32* last_line_place = nullptr;

  // What the front end needs of the isa::Block, which it then need not touch.
  Decoding decoding;  // After it.
  u32 first_line = 0;
  u32 last_line = 0;
  u32 bytes = 0;
  u16 cached_size = 0;
  u8 instructions = 0;
  mutable u8 decodings = 0;

  Cursor start() const { return {at<Segment>(0), at<Times>(columns_at), at<Access>(accesses_at)}; }
  std::span<const Segment> segments() const {
    return {at<Segment>(0), columns_at / sizeof(Segment)};
  }
  const Step* steps() const { return at<Step>(steps_at); }

  void prefetch() const {
    constexpr unsigned kUsualBytes = 640;
    for (unsigned line = 0; line < kUsualBytes; line += kLineBytes) {
      fetch_into_host_cache(reinterpret_cast<const std::byte*>(this) + line);
    }
  }

  static void operator delete(void* block) {
    ::operator delete (block, std::align_val_t{alignof(TimedBlock)});
  }

 private:
  template <typename T>
  const T* at(u16 offset) const {
    return reinterpret_cast<const T*>(reinterpret_cast<const std::byte*>(this + 1) + offset);
  }
};

inline const TimedBlock& timing_of(const isa::Block& block) {
  return static_cast<const TimedBlock&>(*block.notes);
}

// What its operands add to the time of a divide.
unsigned division_cycles(isa::Division division, const DividerConfig& config);

std::unique_ptr<TimedBlock> time_block(const isa::Block& block, const Config& config,
                                       const PortGroups& ports, isa::Level level);

}  // namespace lbrsim::core
