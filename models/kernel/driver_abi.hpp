// What the PMU driver and the host share: the request, the answer and the samples. Freestanding.
#pragma once

#include "common/lbr_design.hpp"

namespace lbrsim::kernel {

using lbrsim::kMaxLbrDepth;

inline constexpr u64 kMaxPeriod = low_bits(63);
// A counter takes 32 bits of a write, with a sign, so a longer period is counted in several laps.
inline constexpr u64 kMaxLap = low_bits(31);
inline constexpr std::size_t kDriverStateBytes = 25 * 1024;

enum class Event : u32 {
  cycles,
  instructions,
  branches,
  branch_misses,
  taken_branches,
  zero_length_calls,
};

// Bits of perf_event_attr::branch_sample_type.
namespace branch_filter {
inline constexpr u64 kUser = bit(0);
inline constexpr u64 kKernel = bit(1);
inline constexpr u64 kHypervisor = bit(2);
inline constexpr u64 kAny = bit(3);
inline constexpr u64 kAnyCall = bit(4);
inline constexpr u64 kAnyReturn = bit(5);
inline constexpr u64 kIndirectCall = bit(6);
inline constexpr u64 kAbortTx = bit(7);
inline constexpr u64 kInTx = bit(8);
inline constexpr u64 kNoTx = bit(9);
inline constexpr u64 kConditional = bit(10);
inline constexpr u64 kCallStack = bit(11);
inline constexpr u64 kIndirectJump = bit(12);
inline constexpr u64 kCall = bit(13);
inline constexpr u64 kNoFlags = bit(14);
inline constexpr u64 kNoCycles = bit(15);
inline constexpr u64 kSaveType = bit(16);
inline constexpr u64 kHardwareIndex = bit(17);
inline constexpr u64 kSavePrivilege = bit(18);
inline constexpr u64 kZeroLengthCall = bit(63);  // Ours; perf has no such filter.
}  // namespace branch_filter

enum class Filtering : u32 { both, hardware, software };
enum class SwitchPolicy : u32 { automatic, none, flush, save_restore, tos_mark };
enum class Scope : u32 { task, cpu };

// Bugs that Linux has had, reproduced on request.
namespace fault {
inline constexpr u32 kKernelSourceLeak = 1;
inline constexpr u32 kTrustReportedFormat = 2;
inline constexpr u32 kCoarseCallFilter = 4;
}  // namespace fault

// What perf_event_open would be given.
struct SamplingRequest {
  bool enabled;
  Event event;
  bool count_user;
  bool count_kernel;
  bool count_hypervisor;
  bool privileged;
  u64 period;            // Unused if there is a frequency.
  u64 frequency_cycles;  // If not 0, the driver adapts the period to sample once in so many cycles.
  u64 jitter;            // Each period is drawn evenly from period - jitter to period + jitter.
  u64 seed;              // Sets the phase of the first sample, and the jitter.
  u64 branch_filter;
  Scope scope;
  Filtering filtering;
  SwitchPolicy context_switch;
  u32 faults;
};

struct DriverReport {
  i32 error;          // 0, or the errno with which the request was refused,
  char reason[160];   // and why.
  u64 branch_filter;  // After inheriting the event's privilege levels.
  u32 depth;          // As probed.
  bool has_filter_register;
  u64 filter_register;
  bool software_filter;
};

// As perf_branch_entry.
struct BranchEntry {
  u64 from;
  u64 to;
  u64 flags;
};

namespace entry_flags {
inline constexpr u64 kMispredicted = bit(0);
inline constexpr u64 kPredicted = bit(1);
inline constexpr u64 kInTransaction = bit(2);
inline constexpr u64 kAborted = bit(3);
inline constexpr unsigned kCyclesShift = 4;
inline constexpr unsigned kTypeShift = 20;
inline constexpr unsigned kSpeculationShift = 24;
}  // namespace entry_flags

// Followed by `entry_count` BranchEntry, newest first. One PMI makes at most one sample.
struct SampleHeader {
  u64 ip;
  u32 pid;
  u32 tid;
  u64 cycle;  // The time-stamp counter, read inside the PMI handler.
  u64 period;
  u64 hardware_index;
  u64 entry_count;
};

// The driver appends whole samples and then advances `used`. When the largest sample might not fit
// it calls HostCall::drain_samples, and the host sets `used` back to 0. At other host calls the
// host may read what is new, but leaves `used` alone.
struct SampleBuffer {
  u64 used;
  alignas(8) u8 bytes[128 * 1024];
};

struct DriverShared {
  SamplingRequest request;
  DriverReport report;
  SampleBuffer samples;
};

}  // namespace lbrsim::kernel
