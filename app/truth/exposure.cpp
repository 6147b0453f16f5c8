#include "app/truth/exposure.hpp"

#include <algorithm>

#include "common/sift.hpp"

namespace lbrsim::truth {
namespace {

static_assert(PathCounts::kMostAtOnce <= kMostSifted);

using FourCounts = u64 __attribute__((vector_size(4 * sizeof(u64))));

}  // namespace

bool Exposure::can_answer(ExposureQuestion question) const {
  question.depth = question_.depth;
  return question == question_;
}

void Exposure::add_depth(u32 depth) {
  depths_.push_back(depth);
  end_ = deepest_ = std::ranges::max(depths_);
  row_ = depths_.size() == 1 ? 1 : (depths_.size() + kAtOnce - 1) / kAtOnce * kAtOnce;
  held_.assign(3 * (deepest_ + PathCounts::kMostAtOnce), kNothing);
  came_.assign(held_.size() + deepest_ + kAtOnce, 0);
  sums_.assign((kNothing + 1) * row_, 0);
}

void Exposure::follow(const Stretch& stretch, const u64* events, std::size_t paths) {
  if (sums_.size() <= (kNothing + paths) * row_) sums_.resize((kNothing + paths + 1) * row_);
  if (end_ + stretch.branches.size() + kAtOnce > held_.size()) {
    const std::size_t gone = (end_ - deepest_) / kAtOnce * kAtOnce;
    add_times(gone);
    std::copy(&held_[gone], &held_[end_], held_.begin());
    std::copy(&came_[gone], &came_[end_], came_.begin());
    end_ -= gone;
  }

  const RetiredBranch* const branches = stretch.branches.data();
  const u32 base =
      !stretch.sampled && branches->from_user && branches->to_user ? kForeign : kNothing;
  const lbr::Filter hardware = question_.hardware;
  u32* held = &held_[end_];
  u64* came = &came_[end_];
  const auto is_kept = [&](std::size_t index) { return hardware.keeps(branches[index]); };
  sift(stretch.branches.size(), is_kept, [&](unsigned index) {
    *held++ = base + stretch.numbers[index];
    *came++ = events[index];
  });
  end_ = held - held_.data();
}

// Of the oldest, and up to the next multiple of kAtOnce.
void Exposure::add_times(std::size_t entries) {
  const auto add = [&](auto* sums, std::size_t row, auto left_at) {
    const u64* came = came_.data();
    for (const u32 *held = held_.data(), *end = held + entries; held < end; held += kAtOnce) {
      // These loads come first, as one after a store may have to wait for that store's address.
      const std::array<u32, kAtOnce> rows{held[0], held[1], held[2], held[3]};
#pragma GCC unroll 4
      for (const u32 one : rows) {
        sums[one * row] += left_at(came) - *came;
        ++came;
      }
    }
  };
  if (row_ == 1) {
    return add(sums_.data(), 1, [depth = deepest_](const u64* came) { return came[depth]; });
  }
  for (std::size_t first = 0; first < row_; first += kAtOnce) {
    std::array<std::size_t, kAtOnce> depths{};
    std::copy_n(&depths_[first], std::min(kAtOnce, depths_.size() - first), depths.begin());
    add(reinterpret_cast<FourCounts*>(&sums_[first]), row_ / kAtOnce, [depths](const u64* came) {
      return FourCounts{came[depths[0]], came[depths[1]], came[depths[2]], came[depths[3]]};
    });
  }
}

void Exposure::switch_threads(u32 previous, u32 next, bool shares_memory, u64 events) {
  let_all_go(events);
  const std::span<u32> entries = present();
  switch (question_.retention) {
    case Retention::per_thread:
      waiting_[previous].assign(entries.begin(), entries.end());
      if (const auto saved = waiting_.find(next); saved != waiting_.end()) {
        std::ranges::copy(saved->second, entries.begin());
        break;
      }
      [[fallthrough]];
    case Retention::emptied: std::ranges::fill(entries, kNothing); break;
    case Retention::kept:
      if (shares_memory) break;
      for (u32& held : entries) held = held == kNothing ? kNothing : kForeign;
      break;
  }
}

// As if a whole LBR of others came. Those that were present are then taken to come again.
void Exposure::let_all_go(u64 events) {
  std::fill_n(&held_[end_], kAtOnce - 1, kNothing);
  std::fill_n(&came_[end_], deepest_ + kAtOnce, events);
  add_times(end_);
  std::shift_left(held_.data(), &held_[end_], static_cast<std::ptrdiff_t>(end_ - deepest_));
  end_ = deepest_;
  std::fill_n(came_.begin(), end_, events);
}

u64 Exposure::total(u32 depth, u32 held) const {
  const std::size_t row = held * row_;
  return row < sums_.size() ? sums_[row + (std::ranges::find(depths_, depth) - depths_.begin())]
                            : 0;
}

}  // namespace lbrsim::truth
