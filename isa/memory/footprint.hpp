// Which lines of memory untimed code has used, so that the caches can be brought up to date.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "isa/block.hpp"
#include "isa/memory/physical_memory.hpp"

namespace lbrsim::isa {

// An access marks its first line, and each walk of the page tables lists the page.
class Footprint {
 public:
  static constexpr unsigned kLineShift = 6;
  // Frames that differ only in higher bits share their marks.
  static constexpr unsigned kAddressBits = 29;
  static constexpr u8 kUsed = 0xFF;

  struct Page {
    u64 address;
    u64 lines;  // A bit for each.
  };

  // Must come first, and drops what translated code has marked so far.
  void clear() { marks_.fill(0); }

  // The TLBs must be empty, so that each page is walked for.
  void start() { is_on_ = true; }
  void stop();
  // What was used since the last call, by address.
  std::vector<Page> take();

  void note_page(u64 physical) {
    if (is_on_) list(physical >> kPageShift);
  }

  // By an instruction's memory operand. Stacks and globals are small, so the windows see them
  // anyway.
  static bool is_marked(Gpr base, Gpr index) {
    return base != kRsp && (base != kNoRegister || index != kNoRegister);
  }

  void note_access(const Op& op, const u8* host) {
    if (is_on_ && is_marked(Gpr(op.base), Gpr(op.index))) [[unlikely]] {
      marks_[line_of(reinterpret_cast<u64>(host))] = kUsed;
    }
  }

  void note_code(const Block& block) {
    if (!is_on_) return;
    const std::span<const u8> marks = marks_of_code(block);
    std::fill_n(&marks_[marks.data() - marks_.data()], marks.size(), kUsed);
  }

  // Translated code sets these by itself. Those of code end with its first page.
  const u8* marks() const { return marks_.data(); }
  std::span<const u8> marks_of_code(const Block& block) const {
    const u64 last = std::min(block.physical + (block.end - block.address) - 1,
                              block.physical | (kPageSize - 1));
    return {marks() + line_of(block.physical), marks() + line_of(last) + 1};
  }

 private:
  static u64 line_of(u64 address) { return address % bit(kAddressBits) >> kLineShift; }

  void list(u64 frame);

  bool is_on_ = false;
  std::vector<u64> listed_;  // A bit for each frame.
  // Left as it comes until it is cleared, so that other runs spend no memory on it.
  alignas(64) std::array<u8, bit(kAddressBits - kLineShift)> marks_;
};

}  // namespace lbrsim::isa
