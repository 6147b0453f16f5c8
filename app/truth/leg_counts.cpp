#include "app/truth/leg_counts.hpp"

#include <numeric>
#include <utility>

namespace lbrsim::truth {

void LegCounts::add(const Legs& legs, PathCounts& paths, u64& run_start, u32* last_paths) {
  if (std::exchange(edition_, legs.edition) != legs.edition || unsettled_ > kMostUnsettled) {
    settle();
  }
  unsettled_ += legs.ids.size();
  if (tallies_.size() < legs.known.size()) {
    tallies_.resize(legs.known.size());
    paths_of_leg_.resize(legs.known.size());
  }
  paths_ = &paths;
  std::size_t counted = 0;
  const auto count_up_to = [&](std::size_t end) {
    const std::span<const LegId> ids = legs.ids.first(end).subspan(counted);
    last_paths != nullptr ? count<true>(legs, ids, run_start, last_paths + counted)
                          : count<false>(legs, ids, run_start, nullptr);
    counted = end;
  };
  for (const Surprise& surprise : legs.surprises) {
    if (surprise.prediction != Prediction::wrong) continue;
    count_up_to(surprise.leg + 1);
    const LegId id = legs.ids[surprise.leg];
    Site& site = sites_[paths_of_leg_[id.number()].first_site + surprise.site];
    ++site.mispredicted;
    if (last_paths != nullptr && surprise.site + 1 == legs[id].branches) {
      last_paths[surprise.leg] = as_mispredicted(site.path);
    }
  }
  count_up_to(legs.ids.size());
}

u32 LegCounts::as_mispredicted(u32 path) {
  Path twin = paths_->at(path).path;
  twin.mispredicted = true;
  return paths_->add(twin, 0);
}

template <bool notes_paths>
void LegCounts::count(const Legs& legs, std::span<const LegId> ids, u64& run_start,
                      [[maybe_unused]] u32* last_paths) {
  Tally* const tallies = tallies_.data();
  u64 start = run_start;
  const auto count_one = [&](LegId id, unsigned turn) {
    Tally& tally = id.in(tallies);
    if (tally.run_start != start) [[unlikely]] {
      begin(id.number(), legs[id], start);
    }
    ++tally.counts[turn];
    start = tally.next_run_start;
    if constexpr (notes_paths) *last_paths++ = id.in(paths_of_leg_.data()).last_path;
  };
  constexpr unsigned kTurns = std::tuple_size_v<decltype(Tally::counts)>;
  for (; ids.size() >= kTurns; ids = ids.subspan(kTurns)) {
#pragma GCC unroll 4
    for (unsigned turn = 0; turn < kTurns; ++turn) count_one(ids[turn], turn);
  }
  for (const LegId id : ids) count_one(id, 0);
  run_start = start;
}

void LegCounts::begin(u32 number, const Leg& leg, u64 run_start) {
  Tally& tally = tallies_[number];
  Paths& paths = paths_of_leg_[number];
  if (tally.run_start == kUnused) {
    used_.push_back({number, leg.branches});
    paths.first_site = static_cast<u32>(sites_.size());
    sites_.resize(sites_.size() + leg.branches);
  } else {
    hand_over(number, leg.branches);
  }
  tally.run_start = run_start;
  tally.next_run_start = leg.taken != BranchKind::none ? leg.to : run_start;

  RetiredBranch branches[kMaxLegBranches];
  Site* site = sites_.data() + paths.first_site;
  for (const RetiredBranch& branch : std::span(branches, spell_leg(leg, 0, {}, true, branches))) {
    paths.last_path = site++->path = paths_->add(Path::of(branch, run_start), 0);
  }
}

void LegCounts::hand_over(u32 number, u32 branches) {
  Tally& tally = tallies_[number];
  const u64 count = std::accumulate(tally.counts.begin(), tally.counts.end(), u64{0});
  for (Site& site : std::span(sites_).subspan(paths_of_leg_[number].first_site, branches)) {
    paths_->add_to(site.path, count - site.mispredicted);
    if (site.mispredicted == 0) continue;
    paths_->add_to(as_mispredicted(site.path), std::exchange(site.mispredicted, 0));
  }
  tally.counts = {};
}

void LegCounts::settle() {
  for (const auto [number, branches] : used_) {
    hand_over(number, branches);
    tallies_[number].run_start = kUnused;
  }
  unsettled_ = 0;
  used_.clear();
  sites_.clear();
}

}  // namespace lbrsim::truth
