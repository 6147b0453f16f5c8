// What the host CPU does with a program: the truth that recordings are held against. It shares no
// code with the simulator.
#pragma once

#include <vector>

#include "common/types.hpp"
#include "tests/support/process.hpp"

namespace lbrsim::test {

// A set of these bits. An instruction is of one kind.
using Kinds = unsigned;
inline constexpr Kinds kNoBranch = 1 << 0;
inline constexpr Kinds kNotTaken = 1 << 1;
inline constexpr Kinds kConditional = 1 << 2;
inline constexpr Kinds kJump = 1 << 3;
inline constexpr Kinds kIndirectJump = 1 << 4;
inline constexpr Kinds kCall = 1 << 5;
inline constexpr Kinds kZeroLengthCall = 1 << 6;
inline constexpr Kinds kIndirectCall = 1 << 7;
inline constexpr Kinds kReturn = 1 << 8;
inline constexpr Kinds kSystemCall = 1 << 9;

inline constexpr Kinds kJumps = kJump | kIndirectJump;
inline constexpr Kinds kDirectCalls = kCall | kZeroLengthCall;
inline constexpr Kinds kCalls = kDirectCalls | kIndirectCall;
inline constexpr Kinds kTaken = kConditional | kJumps | kCalls | kReturn;
inline constexpr Kinds kBranches = kTaken | kNotTaken | kSystemCall;
inline constexpr Kinds kInstructions = kBranches | kNoBranch;

// One instruction, and where execution went on.
struct Step {
  u64 from;
  u64 to;
  Kinds kind;
};

using Trace = std::vector<Step>;

// Single-steps a program of one thread with ptrace, at about 30,000 instructions a second.
Trace trace_natively(const Command& program);

Trace only(const Trace& trace, Kinds kinds);

inline u64 count(const Trace& trace, Kinds kinds) { return only(trace, kinds).size(); }

}  // namespace lbrsim::test
