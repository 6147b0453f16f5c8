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

  struct Entry {
    u32 held = kNothing;
    u64 came = 0;  // The count of events then.
  };

  // Those that the deepest LBR holds, the oldest first.
  std::span<Entry> present() { return std::span(entries_).first(end_).last(deepest_); }
  void let_all_go(u64 events);
  u64 total(u32 depth, u32 held) const;

  ExposureQuestion question_;
  std::vector<u32> depths_;
  std::size_t deepest_ = 0;
  std::vector<Entry> entries_;  // A row, which moves back to the front when it is full.
  std::size_t end_ = 0;
  std::unordered_map<u32, std::vector<Entry>> waiting_;
  Table<u64> sums_;  // For each thing held, the events at each depth.
};

}  // namespace lbrsim::truth
