// The answers to ExposureQuestions that differ only in depth. The chance that a sample holds an
// entry is in proportion to the events during which the entry is in the LBR, so these are the
// counts to which ever more samples lead.
#pragma once

#include <unordered_map>

#include "app/truth/questions.hpp"
#include "app/truth/stretch.hpp"

namespace lbrsim::truth {

class Exposure {
 public:
  explicit Exposure(const ExposureQuestion& question) : question_(question) {}

  bool can_answer(ExposureQuestion question) const;
  // Before the first branch.
  void add_depth(u32 depth);

  // `events` are the counts before each branch, and `paths` is the highest number so far.
  void follow(const Stretch& stretch, const u64* events, std::size_t paths);
  void switch_threads(u32 previous, u32 next, bool shares_memory, u64 events);
  void forget_thread(u32 tid) { waiting_.erase(tid); }
  void finish(u64 events) { let_all_go(events); }

  // After `finish`.
  u64 of_path(u32 depth, u32 number) const { return total(depth, kNothing + number); }
  u64 of_foreign_code(u32 depth) const { return total(depth, kForeign); }

  const CountedEvent& event() const { return question_.event; }

 private:
  // What an entry holds: one of these, or kNothing plus a path's number.
  static constexpr u32 kForeign = 0, kNothing = 1;

  static constexpr std::size_t kAtOnce = 4;  // Entries, and depths.

  // Those that the deepest LBR holds, the oldest first.
  std::span<u32> present() { return std::span(held_).first(end_).last(deepest_); }
  void add_times(std::size_t entries);
  void let_all_go(u64 events);
  u64 total(u32 depth, u32 held) const;

  ExposureQuestion question_;
  std::vector<u32> depths_;
  std::size_t deepest_ = 0;
  std::size_t row_ = 0;  // The depths, rounded up if there are several.

  // The entries whose times are not in the sums yet: what each holds, and the count of events when
  // it came. It leaves an LBR when the entry comes that is its depth further on.
  std::vector<u32> held_;
  std::vector<u64> came_;
  std::size_t end_ = 0;
  std::unordered_map<u32, std::vector<u32>> waiting_;
  Table<u64> sums_;  // For each thing held, a row of the events at each depth.
};

}  // namespace lbrsim::truth
