// The host code of a translator, and the writing of it.
#pragma once

#include <memory>

#include "isa/cpu.hpp"
#include "isa/translator/anchors.hpp"
#include "isa/translator/links.hpp"

namespace lbrsim::isa::translator {

struct Gates;

// What translated code writes down beside its legs.
struct Notes {
  bool memory_uses = false;
  bool stack_pointers = false;
  bool footprint = false;
};

// A way out of a unit that is known when it is written.
struct Exit {
  u32 trace_word;
  const Entrance* entrance;
  u64 target;
  // If it may go straight to a unit in the same page: that unit's code, and its shortcuts.
  const Entrance* code = nullptr;
  std::vector<Shortcut>* shortcuts = nullptr;
};

struct UnitPlan {
  u32 number;
  std::span<Block* const> blocks;
  std::span<const Step> steps;
  std::span<const Exit> exits;    // For each direct branch, then for falling off the end if it can.
  std::span<const Exit> guesses;  // The usual ways of its indirect branch, which need no look-up.
  // Where each step has its checks in the unit's first code, which fills these in.
  std::span<const u8*> checks;
  // Empty for that code. Later code goes over to it if the range of an anchor is not in the TLB.
  std::span<const Anchoring> anchorings;
};

// Names an instruction to Interpret.
struct StepId {
  static constexpr unsigned kIndexBits = 8;
  static u32 of(u32 unit, u32 index) { return unit << kIndexBits | index; }
  static u32 unit(u32 id) { return id >> kIndexBits; }
  static u32 index(u32 id) { return id & low_bits(kIndexBits); }
};

class CodeCache {
 public:
  CodeCache(Cpu& cpu, Notes notes, Interpret interpret);
  ~CodeCache();

  // Whether another unit of the largest size would not fit.
  bool is_full() const;
  void clear();

  // Each of these is for the CPU's present ring.
  Entrance* new_entrance();
  Entrance write(const UnitPlan& unit);

  void close(Entrance& entrance) const;
  EdgeTable& edges() { return edges_; }

  // Runs code until it leaves, and returns what it pushed below `trace`, the newest first.
  std::span<const u64> run(const u8* code, u64* trace);
  u64* trace_top() const { return trace_top_; }

  static constexpr u64 kMostTraceWords = 384 * bit(10);

 private:
  Cpu& cpu_;
  const Notes notes_;
  HostRegion memory_;
  u64* const trace_top_;
  EdgeTable edges_;
  std::unique_ptr<Gates> gates_;
  u64 gates_end_;
  u64 code_end_;
  u64 entrances_ = 0;
};

}  // namespace lbrsim::isa::translator
