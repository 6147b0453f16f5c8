#include "models/predictor/outlines.hpp"

#include <utility>

namespace lbrsim::predictor {
namespace {

// Unlike memcpy, this tells the compiler that only words change.
void put(u32* to, Outline::Few few) {
  using Unaligned [[gnu::aligned(alignof(u32))]] = Outline::Few;
  *reinterpret_cast<Unaligned*>(to) = few;
}

}  // namespace

void Outlines::learn_new_legs(const Legs& legs) {
  using enum BranchKind;
  known_->further_directions.resize(legs.known.size());
  for (const Leg& leg : legs.known.subspan(known_->outlines.size())) {
    Outline::Directions& further = known_->further_directions[known_->outlines.size()];
    Outline& outline = known_->outlines.emplace_back(
        Outline{.to = leg.to,
                .branches = leg.branches,
                .conditionals = static_cast<u8>(leg.branches - (leg.taken > conditional ? 1 : 0)),
                .is_computed = is_indirect(leg.taken) && leg.taken != ret,
                .uses_stack = is_call(leg.taken) || leg.taken == ret,
                .returns = leg.taken == ret});
    for (unsigned site = 0; site < outline.conditionals; ++site) {
      const u64 address = leg.sites[site].from;
      auto& [seeds, keys] = site < Outline::kFew ? outline.first : further;
      seeds[site % Outline::kFew] = Conditionals::seed_of(address);
      keys[site % Outline::kFew] =
          Conditionals::key_of(address, leg.taken == conditional && site + 1 == leg.branches);
    }
    if (leg.taken == none) continue;
    outline.path_shift = IndirectPredictor::kPathShift;
    outline.path_hash = static_cast<u8>(IndirectPredictor::path_after(0, leg.to));
    if (leg.taken == ret) continue;
    outline.call_length = leg.last_site().length;
    outline.from = leg.last_site().from;
    outline.reach = TargetBuffer::reach_of(outline.from, leg.to, !outline.is_computed);
  }
}

void Outlines::make_room(std::size_t legs) {
  for (std::vector<u32>* row : {&seeds_, &keys_, &origins_}) {
    row->resize(legs * kStride + Conditionals::kSlack);
  }
  first_branches_.resize(legs);
  stacked_.resize(legs);
  uses_.resize(legs);
  doubts_.resize(legs);
}

// Each leg writes all that it could add to each list, and the next overwrites what it does not.
void Outlines::take(const Legs& legs, TargetBuffer& targets, u64& path) {
  known_ = &all_known_.of(legs);
  if (known_->outlines.size() != legs.known.size()) learn_new_legs(legs);
  legs_ = legs.ids.size();
  if (legs_ >= uses_.size()) make_room(2 * (legs_ + 1));
  list_conditionals(legs.ids);
  list_endings(legs.ids, targets, path);
}

void Outlines::take_back(TargetBuffer& targets) {
  while (legs_ > 0) {
    const Use& use = uses_[--legs_];
    targets.entries()[use.entry].last_use = use.last_use;
  }
}

[[gnu::noinline]] void Outlines::list_conditionals(std::span<const LegId> ids) {
  const Outline* const outlines = known_->outlines.data();
  u32 *const seeds = seeds_.data(), *const keys = keys_.data(), *const origins = origins_.data();
  u32 *const first_branches = first_branches_.data(), *stacked = stacked_.data();
  Outline::Few next_origins{0, 1, 2, 3};
  u64 count = 0;
  u32 branches = 0;
  for (u64 place = 0; place < ids.size(); ++place) {
    const Outline& leg = ids[place].in(outlines);
    const auto list = [&](const Outline::Directions& directions, u32 site) {
      put(seeds + count + site, directions.seeds);
      put(keys + count + site, directions.keys);
      put(origins + count + site, next_origins + site);
    };
    list(leg.first, 0);
    if (leg.conditionals > Outline::kFew) [[unlikely]] {
      list(known_->further_directions[ids[place].number()], Outline::kFew);
    }
    next_origins += kStride;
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
  Outline* const outlines = known_->outlines.data();
  TargetBuffer::Entry* const entries = targets.entries();
  Use* use = uses_.data();
  Doubt* doubt = doubts_.data();
  u64 path = last_path;
  const u64 first_use = targets.count_uses(ids.size());
  for (u64 place = 0; place < ids.size(); ++place) {
    Outline& leg = ids[place].in(outlines);
    u64 entry = leg.entry;
    u64 is_doubtful = leg.is_computed;
    doubt->entry = static_cast<u32>(entry);
    if (entries[entry].address != leg.from || entries[entry].reach != leg.reach) [[unlikely]] {
      bool is_new = false;
      entry = leg.entry = targets.find_or_fill(leg.from, leg.reach, is_new);
      doubt->entry = leg.entry | (is_new ? Doubt::kIsNew : 0);
      is_doubtful = 1;
    }
    *use++ = {entry, std::exchange(entries[entry].last_use, first_use + place)};
    doubt->path = path;
    doubt->place = static_cast<u32>(place);
    doubt += is_doubtful;
    path = path << leg.path_shift ^ leg.path_hash;
  }
  last_path = path;
  doubt_count_ = doubt - doubts_.data();
}

}  // namespace lbrsim::predictor
