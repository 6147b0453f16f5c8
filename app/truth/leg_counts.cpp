#include "app/truth/leg_counts.hpp"

#include <utility>

namespace lbrsim::truth {

void LegCounts::add(const Legs& legs, PathCounts& paths, u64& run_start) {
  if (std::exchange(edition_, legs.edition) != legs.edition || unsettled_ > kMostUnsettled) {
    settle();
  }
  unsettled_ += legs.ids.size();
  if (tallies_.size() < legs.known.size()) tallies_.resize(legs.known.size());
  paths_ = &paths;
  std::size_t counted = 0;
  for (const Surprise& surprise : legs.surprises) {
    if (surprise.prediction != Prediction::wrong) continue;
    count(legs, legs.ids.first(surprise.leg + 1).subspan(counted), run_start);
    counted = surprise.leg + 1;
    ++sites_[tallies_[legs.ids[surprise.leg].number()].first_path + surprise.site].mispredicted;
  }
  count(legs, legs.ids.subspan(counted), run_start);
}

void LegCounts::count(const Legs& legs, std::span<const LegId> ids, u64& run_start) {
  Tally* const tallies = tallies_.data();
  u64 start = run_start;
  const auto count_one = [&](LegId id, unsigned half) {
    Tally& tally = tallies[id.number()];
    if (tally.run_start != start) [[unlikely]] {
      begin(id.number(), legs[id], start);
    }
    ++tally.counts[half];
    start = tally.next_run_start;
  };
  for (; ids.size() >= 2; ids = ids.subspan(2)) {
    count_one(ids[0], 0);
    count_one(ids[1], 1);
  }
  if (!ids.empty()) count_one(ids[0], 0);
  run_start = start;
}

void LegCounts::begin(u32 number, const Leg& leg, u64 run_start) {
  Tally& tally = tallies_[number];
  if (tally.run_start == kUnused) {
    used_.push_back(number);
    tally.first_path = static_cast<u32>(sites_.size());
    tally.paths = leg.branches;
    sites_.resize(sites_.size() + leg.branches);
  } else {
    hand_over(tally);
  }
  tally.run_start = run_start;
  tally.next_run_start = leg.taken != BranchKind::none ? leg.to : run_start;

  RetiredBranch branches[kMaxLegBranches];
  Site* site = sites_.data() + tally.first_path;
  for (const RetiredBranch& branch : std::span(branches, spell_leg(leg, 0, {}, true, branches))) {
    site++->path = paths_->add(Path::of(branch, run_start), 0);
  }
}

void LegCounts::hand_over(Tally& tally) {
  const u64 count = u64{tally.counts[0]} + tally.counts[1];
  for (Site& site : std::span(sites_).subspan(tally.first_path, tally.paths)) {
    paths_->add_to(site.path, count - site.mispredicted);
    if (site.mispredicted == 0) continue;
    Path path = paths_->at(site.path).path;
    path.mispredicted = true;
    paths_->add(path, std::exchange(site.mispredicted, 0));
  }
  tally.counts = {};
}

void LegCounts::settle() {
  for (const u32 number : used_) {
    hand_over(tallies_[number]);
    tallies_[number].run_start = kUnused;
  }
  unsettled_ = 0;
  used_.clear();
  sites_.clear();
}

}  // namespace lbrsim::truth
