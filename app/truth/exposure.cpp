#include "app/truth/exposure.hpp"

#include <algorithm>

namespace lbrsim::truth {

bool Exposure::can_answer(ExposureQuestion question) const {
  question.depth = question_.depth;
  return question == question_;
}

void Exposure::add_depth(u32 depth) {
  depths_.push_back(depth);
  end_ = deepest_ = std::ranges::max(depths_);
  entries_.assign(4 * (deepest_ + PathCounts::kMostAtOnce), {});
  sums_.assign((kNothing + 1) * depths_.size(), 0);
}

void Exposure::follow(const Stretch& stretch, const u64* events, std::size_t paths) {
  const std::size_t row = depths_.size();
  if (sums_.size() <= (kNothing + paths) * row) sums_.resize((kNothing + paths + 1) * row);
  if (end_ + stretch.branches.size() > entries_.size()) {
    std::ranges::copy(present(), entries_.begin());
    end_ = deepest_;
  }

  const RetiredBranch& front = stretch.branches.front();
  const u32 base = !stretch.sampled && front.from_user && front.to_user ? kForeign : kNothing;
  const lbr::Filter hardware = question_.hardware;
  Entry* const first = &entries_[end_];
  Entry* end = first;
  for (const u32* number = stretch.numbers.data(); const RetiredBranch& branch : stretch.branches) {
    *end = {base + *number++, *events++};
    end += hardware.keeps(branch) ? 1 : 0;
  }
  end_ += end - first;

  for (std::size_t which = 0; which < row; ++which) {
    u64* const sums = &sums_[which];
    for (const Entry *coming = first, *going = first - depths_[which]; coming != end;
         ++coming, ++going) {
      sums[going->held * row] += coming->came - going->came;
    }
  }
}

void Exposure::switch_threads(u32 previous, u32 next, bool shares_memory, u64 events) {
  let_all_go(events);
  const std::span<Entry> entries = present();
  switch (question_.retention) {
    case Retention::per_thread:
      waiting_[previous].assign(entries.begin(), entries.end());
      if (const auto saved = waiting_.find(next); saved != waiting_.end()) {
        std::ranges::copy(saved->second, entries.begin());
        break;
      }
      [[fallthrough]];
    case Retention::emptied: std::ranges::fill(entries, Entry{}); break;
    case Retention::kept:
      if (shares_memory) break;
      for (Entry& entry : entries) entry.held = entry.held == kNothing ? kNothing : kForeign;
      break;
  }
  for (Entry& entry : entries) entry.came = events;
}

void Exposure::let_all_go(u64 events) {
  for (std::size_t which = 0; which < depths_.size(); ++which) {
    for (const Entry& entry : present().last(depths_[which])) {
      sums_[entry.held * depths_.size() + which] += events - entry.came;
    }
  }
}

u64 Exposure::total(u32 depth, u32 held) const {
  const std::size_t row = held * depths_.size();
  return row < sums_.size() ? sums_[row + (std::ranges::find(depths_, depth) - depths_.begin())]
                            : 0;
}

}  // namespace lbrsim::truth
