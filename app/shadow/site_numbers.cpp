#include "app/shadow/site_numbers.hpp"

#include <cstring>
#include <utility>

namespace lbrsim::shadow {

void SiteNumbers::number(std::span<const RetiredBranch> branches, std::vector<u32>& numbers) {
  keys_.resize(branches.size());
  u64 instructions = instructions_;
  for (truth::Path* key = keys_.data(); const RetiredBranch& branch : branches) {
    *key++ = site_of(branch, std::exchange(instructions, branch.instructions));
  }
  instructions_ = instructions;
  numbers.resize(numbers.size() + branches.size());
  sites_.add_each(keys_, std::span(numbers).last(branches.size()));
}

// Each leg writes as many numbers as any can have, and the next overwrites those that it has not.
void SiteNumbers::number(const Legs& legs, std::vector<u32>& numbers) {
  std::vector<KnownLeg>& known_legs = known_.of(legs);
  known_legs.resize(legs.known.size());
  const std::size_t first = numbers.size();
  numbers.resize(first + legs.branches + kMaxLegBranches);
  u32* next = &numbers[first];
  auto lead = static_cast<u32>(legs.instructions_before - instructions_);
  for (const LegId id : legs.ids) {
    KnownLeg& known = known_legs[id.number()];
    if (known.lead != lead) [[unlikely]] {
      learn(legs[id], lead, legs.user, known);
    }
    std::memcpy(next, known.numbers.data(), sizeof known.numbers);
    next += known.branches;
    lead = known.trail + (known.branches == 0 ? lead : 0);
  }
  instructions_ = legs.instructions_after - lead;
  numbers.resize(first + legs.branches);

  for (const Surprise& surprise : legs.surprises) {
    if (surprise.prediction != Prediction::wrong) continue;
    u32& number = numbers[first + surprise.branch];
    truth::Path site = sites_.at(number).path;
    site.mispredicted = true;
    number = sites_.add(site);
  }
}

void SiteNumbers::learn(const Leg& leg, u32 lead, bool user, KnownLeg& known) {
  RetiredBranch branches[kMaxLegBranches];
  u64 instructions = 0;
  u32* number = known.numbers.data();
  for (const RetiredBranch& branch :
       std::span(branches, spell_leg(leg, lead, {}, user, branches))) {
    *number++ = sites_.add(site_of(branch, std::exchange(instructions, branch.instructions)));
  }
  known.lead = lead;
  known.branches = leg.branches;
  known.trail = leg.instructions - (leg.branches != 0 ? leg.last_site().instructions : 0);
}

}  // namespace lbrsim::shadow
