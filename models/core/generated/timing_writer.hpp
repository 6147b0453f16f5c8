// Writes host code that does for one leg what Pipeline does for any, with the same result. A leg's
// own code has only what differs in kind between segments: their inputs, accesses and results. The
// rest is in a few routines, which stay in the host's caches when a large program's legs do not.
// The pipeline's busiest times are in registers. Whatever is rare, such as a miss, is left to C++.
#pragma once

#include <string_view>
#include <unordered_set>

#include "isa/memory/host_region.hpp"
#include "isa/translator/emitter.hpp"
#include "isa/translator/use_trail.hpp"
#include "models/core/pipeline.hpp"

namespace lbrsim::core {

// A base of its own, since the emitter needs it first.
struct TimingMemory {
  static constexpr u64 kCode = 32 * bit(20);  // The constants come before.
  static constexpr u64 kEnd = 160 * bit(20);

  isa::HostRegion region{kEnd, isa::HostRegion::Use::code};
};

class TimingWriter : private TimingMemory, private isa::translator::Emitter {
 public:
  using Uses = std::span<const isa::translator::UseWords>;

  explicit TimingWriter(Pipeline& pipeline);

  // Returns the leg's code, which goes on to the next in LegTimer's list. It leaves instead if the
  // leg might not end in time.
  const u8* write_leg(std::span<isa::Block* const> blocks, Uses uses, bool ends_taken,
                      u64 most_cycles);
  // What ends that list.
  const u8* way_out() const { return leave_; }
  void run() const { enter_(); }

  // Whether the longest leg might not fit.
  bool is_full() const {
    return constants_end_ + kMostLegBytes > kCode || kCode + getSize() + kMostLegBytes > kEnd;
  }
  void clear();

 private:
  using Reg64 = Xbyak::Reg64;
  using Xmm = Xbyak::Xmm;
  using Ymm = Xbyak::Ymm;
  // Gets rax, esi and r11d, and its result comes back in all lanes of `scratch_`.
  using Helper = Ticks (*)(Pipeline&, u64, u32, Ticks);

  static constexpr u64 kMostLegBytes = bit(19);
  static constexpr int kLineShift = std::countr_zero(kLineBytes);
  static constexpr u64 kBias = 128;  // So that one byte of displacement reaches the most.

  // What comes between the own code of two segments: the end of one and the beginning of the next.
  struct Joint {
    enum class End : u8 { none, plain, fence, branch, taken_branch };
    enum class Next : u8 { segment, block, leg };

    bool operator==(const Joint&) const = default;

    End end;
    Next next;
    bool uses_branch_unit = false;  // Not `loop`, whose timing is a guess.
    // The entries that it has room to free. Wide stores are dear, but so are many kinds of joint.
    u8 slots = 0, loads = 0, stores = 0;
  };

  // timing_writer.cpp: operands, and legs.
  Xbyak::RegExp place_of(const void* part) const;
  Xbyak::Address at(const void* part) const { return ptr[place_of(part)]; }
  Xbyak::Address constant(Times lanes);
  Xbyak::Address constant(Ticks time) { return constant(in_all_lanes(time)); }
  Xbyak::Address field(const Reg64& place, u32 index) const {
    return ptr[place + index * sizeof(i32)];
  }
  static Xmm low(const Ymm& lanes) { return Xmm(lanes.getIdx()); }
  static std::vector<Values> unread_results_of(std::span<isa::Block* const> blocks);
  static std::vector<Joint> joints_of(std::span<isa::Block* const> blocks, bool ends_taken);

  // Of the segment in flight, and of the block that it begins.
  template <typename T>
  Xbyak::RegExp of_segment(T Segment::*member) const {
    static const Segment any{};
    return segment_ + distance(&any, &(any.*member));
  }
  template <typename T>
  Xbyak::RegExp of_block(T TimedBlock::*member) const {
    static const TimedBlock any;
    return segment_ + distance(&any + 1, &(any.*member));
  }
  static std::ptrdiff_t distance(const void* from, const void* to) {
    return static_cast<const u8*>(to) - static_cast<const u8*>(from);
  }

  // gates.cpp: the ways in and out, and the calls to C++.
  void write_gates();
  void for_each_cursor(auto visit);
  void for_each_time(auto visit);
  void spill();
  void fill();
  const u8* write_call_out(Helper helper);

  // joints.cpp.
  const u8* code_of(Joint joint);
  const u8* write_joint(Joint joint);
  void deliver_from_cache();
  void begin_segment();
  void latest_in_all_lanes(const Ymm& lanes);
  void retire(Joint joint);
  void free_entries(const Reg64& next, const Queue& queue, u8 Segment::*count, unsigned most);
  void take_branch();
  const u8* write_surprise();
  void leave_unless_in_time();
  void find_next_leg();

  // decoding.cpp: the legacy decoders.
  void write_decoding();
  void fill_uop_cache();
  void start_decoders();
  std::vector<std::size_t> fetch_lines();
  void decode();

  // accesses.cpp: the usual cases of loads and stores.
  void write_accesses();
  void raise_to(const Xbyak::Reg32& time, const Xbyak::Operand& least);
  void compare_with_tlb(const Tlb& tlb, const Reg64& slot);
  void find_line(const u8* if_missed, const u8* slowly);
  void touch_line();
  void find_word(const Xbyak::Reg32& into, unsigned offset);
  Xbyak::Address last_store_to(const Reg64& word, std::size_t part = 0) const;
  const u8* write_load(unsigned bytes, const u8* slowly);
  const u8* write_store(unsigned bytes, const u8* slowly);

  // misses.cpp: those that miss the L1 and hit the L2.
  const u8* write_load_miss(unsigned bytes, const u8* slowly);
  const u8* write_fill_line();
  void find_set(const Reg64& into, const Cache& cache, const Reg64& address);
  void find_oldest(const Cache& l1);

  // segments.cpp: a segment's own code.
  void find_backlog(const Segment& segment);
  void write_segment(Cursor& cursor, Uses uses);
  void write_rare_ports(const Segment& segment, const Times* rare_work);
  void write_access(Cursor& cursor, Uses uses);
  void write_results(const Segment& segment, Values unread);
  void wait_for(const Times& column);

  // rax, rcx, rdx, rsi, rdi and r11 are scratch.
  const Reg64 base_ = rbx, uses_ = rbp, stamp_ = r9;
  const Reg64 fetch_queue_ = r8, reorder_buffer_ = r12, load_queue_ = r13, store_queue_ = r14,
              scheduler_ = r15;
  const Reg64 segment_ = r10;  // The one in flight.

  const Ymm scratch_ = ymm0, other_ = ymm1;
  const Ymm times_ = ymm2, renamed_ = ymm3, issued_ = ymm4;  // As in Pipeline::Flight.
  const Ymm l1d_uses_ = ymm5, lines_arrive_ = ymm6;
  const Ymm backlog_ = ymm7;  // See `find_backlog`.
  const Ymm ports_ = ymm8, retired_ = ymm9, next_branch_retires_ = ymm10;
  // Of these, only the first lane counts.
  const Xmm rename_free_ = xmm11, front_end_ = xmm12, last_taken_ = xmm13, scheduler_free_ = xmm14,
            front_end_wait_ = xmm15;

  Pipeline& pipeline_;
  u64 constants_end_ = 0;
  std::unordered_set<std::string_view> constants_;

  void (*enter_)() = nullptr;
  const u8 *leave_ = nullptr, *leave_joint_ = nullptr, *fill_line_ = nullptr,
           *fetch_lines_ = nullptr, *divide_ = nullptr, *surprise_ = nullptr;
  const u8 *decode_block_ = nullptr, *decode_segment_ = nullptr;
  std::vector<std::pair<Joint, const u8*>> joints_;                 // A few dozen at most.
  std::array<const u8*, kMostAccessBytes + 1> loads_{}, stores_{};  // By size.
};

}  // namespace lbrsim::core
