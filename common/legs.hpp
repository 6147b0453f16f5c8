// Retired branches in brief, as translated code reports them: one number for each taken branch.
#pragma once

#include <algorithm>
#include <array>
#include <new>
#include <span>
#include <utility>

#include "common/branch.hpp"

namespace lbrsim {

struct BranchSite {
  u64 from;
  u16 instructions;  // From the start of the leg, this one included.
  u8 length;
  BranchKind kind;  // Never a far one or a zero-length call.
};

// Straight-line code, with the conditional branches in it that were not taken. It ends with a taken
// branch, or with no branch where the translator stopped.
struct Leg {
  const BranchSite& last_site() const { return sites[branches - 1]; }

  const BranchSite* sites;
  u64 to;  // Where execution went on.
  u16 instructions;
  u8 branches;
  BranchKind taken;  // Of the last site, or none.
};

// The number of a leg, with its Leg::taken at hand so that a filter needs no look-up.
struct LegId {
  static constexpr unsigned kKindBits = 3;
  static constexpr u32 kKindMask = low_bits(kKindBits);
  static_assert(static_cast<u64>(BranchKind::ret) < bit(kKindBits));

  static LegId of(u32 number, BranchKind taken) {
    return {number << kKindBits | static_cast<u32>(taken)};
  }

  u64 number() const { return u64{bits} >> kKindBits; }
  // `table[number()]`, in fewer host instructions than the compiler would find.
  template <typename T>
  T& in(T* table) const {
    static_assert(sizeof(T) % bit(kKindBits) == 0);
    const u64 offset = u64{bits & ~kKindMask} * (sizeof(T) >> kKindBits);
    return *reinterpret_cast<T*>(reinterpret_cast<std::uintptr_t>(table) + offset);
  }
  BranchKind taken() const { return static_cast<BranchKind>(bits & kKindMask); }

  u32 bits;
};

// A clock that follows from the count of instructions alone.
struct Pace {
  static constexpr unsigned kFractionBits = 16;

  u64 cycle_at(u64 instructions) const {
    return cycle + ((ticks + (instructions - since) * step) >> kFractionBits);
  }

  // Ticks are fractions of a cycle.
  u64 cycle = 0;
  u64 ticks = 0;  // After `cycle`, when the count of instructions was `since`.
  u64 since = 0;
  u64 step = bit(kFractionBits);  // Ticks for each instruction.
};

// As if it was not taken. `instructions` have then retired.
inline RetiredBranch retired(const BranchSite& site, u64 instructions, const Pace& pace,
                             bool user) {
  return {.from = site.from,
          .to = site.from + site.length,
          .cycle = pace.cycle_at(instructions),
          .instructions = instructions,
          .kind = site.kind,
          .length = site.length,
          .from_user = user,
          .to_user = user};
}

// When a timed branch retired, in fractions of a cycle, and whether it was mispredicted.
struct Stamp {
  static constexpr unsigned kFractionBits = 8;
  static constexpr u32 kMispredicted = bit(31);

  u32 bits;
};

// A branch of some legs whose prediction was not correct.
struct Surprise {
  u32 leg;     // Its place among the legs,
  u32 branch;  // among all their branches,
  u8 site;     // and in its own leg.
  Prediction prediction;

  bool operator==(const Surprise&) const = default;
};

// Legs that ran one after another, in one ring.
struct Legs {
  static constexpr unsigned kSpareStackPointers = 8;  // So many can be read beyond the last.

  std::span<const LegId> ids;
  std::span<const Leg> known;  // By number.
  u64 edition;                 // Changes when the numbers are given out anew.
  u64 instructions_before;
  u64 instructions_after;
  u32 branches;
  u32 taken_branches;
  const u64* stack_pointers;  // After each branch; null unless they were asked for.
  bool user;
  Pace pace;

  // If they were timed: one for each branch, which counts from the pace's cycle.
  const Stamp* stamps = nullptr;
  std::span<const Surprise> surprises;

  const Leg& operator[](LegId id) const { return id.in(known.data()); }

  // Of a leg that has one, and that ended when so many instructions, and so many of these legs'
  // branches, had retired. It has no stack pointer.
  // It is made in place, since copying what was just written field by field stalls the host.
  void write_taken_branch(const Leg& leg, u64 instructions, u32 branches_so_far,
                          RetiredBranch& branch) const {
    new (&branch) RetiredBranch(retired(leg.last_site(), instructions, pace, user));
    branch.to = leg.to;
    branch.taken = true;
    if (stamps != nullptr) apply(stamps[branches_so_far - 1], branch);
  }

  // If they have any. It is given as if it was not taken.
  RetiredBranch last_branch() const {
    u64 before = instructions_after;
    for (auto id = ids.rbegin();; ++id) {
      const Leg& leg = (*this)[*id];
      before -= leg.instructions;
      if (leg.branches == 0) continue;
      const BranchSite& site = leg.last_site();
      RetiredBranch branch = retired(site, before + site.instructions, pace, user);
      if (stamps != nullptr) apply(stamps[branches - 1], branch);
      return branch;
    }
  }

  u64 mispredicted_branches() const {
    return std::ranges::count(surprises, Prediction::wrong, &Surprise::prediction);
  }

  // Calls `visit(leg, instructions, branches_so_far)` as each leg ends.
  void for_each(auto visit) const {
    u64 instructions = instructions_before;
    u32 branches_so_far = 0;
    for (const LegId id : ids) {
      const Leg& leg = (*this)[id];
      visit(leg, instructions += leg.instructions, branches_so_far += leg.branches);
    }
  }

  u64 cycle_of(Stamp stamp) const {
    return pace.cycle + ((stamp.bits & ~Stamp::kMispredicted) >> Stamp::kFractionBits);
  }

  void apply(Stamp stamp, RetiredBranch& branch) const {
    branch.cycle = cycle_of(stamp);
    branch.mispredicted = (stamp.bits & Stamp::kMispredicted) != 0;
  }

  // Calls `take(span<const RetiredBranch>)` with every branch, in order and in batches.
  template <typename Take>
  void spell_out(Take take) const;
};

// The most branches that a leg has.
inline constexpr unsigned kMaxLegBranches = 7;

// Writes a leg's branches from `out` on, and returns their end. `before` counts instructions.
inline RetiredBranch* spell_leg(const Leg& leg, u64 before, const Pace& pace, bool user,
                                RetiredBranch* out) {
  for (const BranchSite& site : std::span(leg.sites, leg.branches)) {
    // In place, since copying what was just written field by field stalls the host.
    new (out++) RetiredBranch(retired(site, before + site.instructions, pace, user));
  }
  if (leg.taken != BranchKind::none) {
    out[-1].to = leg.to;
    out[-1].taken = true;
  }
  return out;
}

template <typename Take>
void Legs::spell_out(Take take) const {
  RetiredBranch batch[kMostBranchesAtOnce];
  RetiredBranch* end = batch;
  const u64* stack_pointer = stack_pointers;
  const Stamp* stamp = stamps;
  const auto pass_on = [&] {
    const std::span<RetiredBranch> part(batch, end);
    if (stack_pointer != nullptr) {
      for (RetiredBranch& branch : part) branch.stack_pointer = *stack_pointer++;
    }
    if (stamp != nullptr) {
      for (RetiredBranch& branch : part) apply(*stamp++, branch);
    }
    if (!part.empty()) take(std::span<const RetiredBranch>(part));
    end = batch;
  };
  u64 instructions = instructions_before;
  for (const LegId id : ids) {
    const Leg& leg = (*this)[id];
    end = spell_leg(leg, instructions, pace, user, end);
    instructions += leg.instructions;
    if (end > batch + kMostBranchesAtOnce - kMaxLegBranches) pass_on();
  }
  pass_on();
}

// What a reader has worked out about legs. Timed and untimed code take turns, and have one each.
template <typename Notes>
class PerEdition {
 public:
  // Blank once the legs' numbers have been given out anew.
  Notes& of(const Legs& legs) {
    auto& [edition, notes] = kept_[legs.edition % 2];
    if (std::exchange(edition, legs.edition) != legs.edition) notes = {};
    return notes;
  }

 private:
  std::array<std::pair<u64, Notes>, 2> kept_{};
};

}  // namespace lbrsim
