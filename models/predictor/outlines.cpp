#include "models/predictor/outlines.hpp"

#include <utility>

namespace lbrsim::predictor {

static_assert(kMaxLegBranches <= Outline::kTargetLane);

void Outlines::learn_new_legs(const Legs& legs) {
  using enum BranchKind;
  if (std::exchange(edition_, legs.edition) != legs.edition) outlines_.clear();
  for (const Leg& leg : legs.known.subspan(outlines_.size())) {
    Outline& outline = outlines_.emplace_back(
        Outline{.entry = &no_entry_,
                .branches = leg.branches,
                .conditionals = static_cast<u8>(leg.branches - (leg.taken > conditional ? 1 : 0)),
                .is_computed = is_indirect(leg.taken) && leg.taken != ret,
                .uses_stack = is_call(leg.taken) || leg.taken == ret});
    for (unsigned site = 0; site < outline.conditionals; ++site) {
      const u64 address = leg.sites[site].from;
      outline.seeds[site] = Conditionals::seed_of(address);
      outline.keys[site] =
          Conditionals::key_of(address, leg.taken == conditional && site + 1 == leg.branches);
    }
    if (leg.taken == none) continue;
    outline.seeds[Outline::kTargetLane] = static_cast<u32>(leg.to >> 32);
    outline.keys[Outline::kTargetLane] = static_cast<u32>(leg.to);
    outline.length = leg.last_site().length;
    outline.path_shift = IndirectPredictor::kPathShift;
    outline.path_hash = static_cast<u8>(IndirectPredictor::path_after(0, leg.to));
    if (leg.taken != ret) outline.tag = {leg.last_site().from, outline.is_computed ? 0 : leg.to};
  }
}

void Outlines::make_room(std::size_t legs) {
  for (std::vector<u32>* row : {&seeds_, &keys_, &origins_}) row->resize(legs * kLanes);
  first_branches_.resize(legs);
  stacked_.resize(legs);
  uses_.resize(legs);
  doubts_.resize(legs);
}

// Each leg writes all that it could add to each list, and the next overwrites what it does not.
void Outlines::take(const Legs& legs, TargetBuffer& targets, u64& path) {
  if (edition_ != legs.edition || outlines_.size() != legs.known.size()) learn_new_legs(legs);
  legs_ = legs.ids.size();
  if (legs_ >= uses_.size()) make_room(2 * (legs_ + 1));
  list_conditionals(legs.ids);
  list_endings(legs.ids, targets, path);
}

void Outlines::take_back() {
  while (legs_ > 0) {
    const Use& use = uses_[--legs_];
    use.entry->last_use = use.last_use;
  }
}

[[gnu::noinline]] void Outlines::list_conditionals(std::span<const LegId> ids) {
  const Outline* const outlines = outlines_.data();
  u32 *const seeds = seeds_.data(), *const keys = keys_.data(), *const origins = origins_.data();
  u32 *const first_branches = first_branches_.data(), *stacked = stacked_.data();
  Lanes next_origins{0, 1, 2, 3, 4, 5, 6, 7};
  u64 count = 0;
  u32 branches = 0;
  for (u64 place = 0; place < ids.size(); ++place) {
    const Outline& leg = outlines[ids[place].number()];
    store_lanes(seeds + count, leg.seeds);
    store_lanes(keys + count, leg.keys);
    store_lanes(origins + count, next_origins);
    next_origins += kLanes;
    count += leg.conditionals;
    first_branches[place] = branches;
    branches += leg.branches;
    *stacked = static_cast<u32>(place);
    stacked += leg.uses_stack;
  }
  conditionals_ = count;
  stacked_count_ = stacked - stacked_.data();
}

[[gnu::noinline]] void Outlines::list_endings(std::span<const LegId> ids, TargetBuffer& targets,
                                              u64& last_path) {
  Outline* const outlines = outlines_.data();
  Use* use = uses_.data();
  Doubt* doubt = doubts_.data();
  u64 path = last_path;
  const u64 first_use = targets.count_uses(ids.size());
  for (u64 place = 0; place < ids.size(); ++place) {
    Outline& leg = outlines[ids[place].number()];
    TargetBuffer::Entry* entry = leg.entry;
    u64 is_doubtful = leg.is_computed;
    doubt->is_new = false;
    if (entry->tag != leg.tag) [[unlikely]] {
      entry = leg.entry = &targets.find_or_fill(leg.tag, doubt->is_new);
      is_doubtful = 1;
    }
    *use++ = {entry, entry->last_use};
    entry->last_use = first_use + place;
    doubt->entry = entry;
    doubt->path = path;
    doubt->place = static_cast<u32>(place);
    doubt += is_doubtful;
    path = path << leg.path_shift ^ leg.path_hash;
  }
  last_path = path;
  doubt_count_ = doubt - doubts_.data();
}

}  // namespace lbrsim::predictor
