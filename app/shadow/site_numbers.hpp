// Numbers for the branches of a run, so that a spool needs one word for each. A site is a branch
// with its outcome, and with the number of instructions since the one before.
#pragma once

#include <array>
#include <vector>

#include "app/truth/path_counts.hpp"
#include "common/legs.hpp"

namespace lbrsim::shadow {

class SiteNumbers {
 public:
  // These two append a number for each branch, and must between them be given all of the run's.
  void number(std::span<const RetiredBranch> branches, std::vector<u32>& numbers);
  void number(const Legs& legs, std::vector<u32>& numbers);

  void prefetch(u32 number) const { sites_.prefetch_number(number); }
  // It has no cycle and no stack pointer. `instructions` had retired by the branch before.
  // It is made in place, since copying what was just written field by field stalls the host.
  void write_branch(u32 number, u64 instructions, RetiredBranch& branch) const {
    const truth::Path site = sites_.at(number).path;
    new (&branch) RetiredBranch{.from = site.from,
                                .to = site.to,
                                .instructions = instructions + (site.run >> 6),
                                .kind = site.kind,
                                .length = static_cast<u8>(field(site.run, 5, 2)),
                                .taken = site.taken,
                                .mispredicted = site.mispredicted,
                                .from_user = (site.run & 2) != 0,
                                .to_user = (site.run & 1) != 0};
  }

 private:
  // All that a Path has no field for goes into its run. No straight line of code overflows it.
  static truth::Path site_of(const RetiredBranch& branch, u64 instructions_before) {
    const u64 rest = (branch.instructions - instructions_before) << 6 | branch.length << 2 |
                     branch.from_user << 1 | branch.to_user;
    return {branch.from, branch.to,    static_cast<u32>(rest),
            branch.kind, branch.taken, branch.mispredicted};
  }

  // A leg's sites if it is predicted well, and begins `lead` instructions after a branch.
  struct KnownLeg {
    std::array<u32, kMaxLegBranches> numbers{};
    u32 lead = ~u32{0};
    u16 branches = 0;
    u16 trail = 0;  // Its instructions after its last branch.
  };

  void learn(const Leg& leg, u32 lead, bool user, KnownLeg& known);

  truth::PathCounts sites_;
  u64 instructions_ = 0;  // By the last branch.
  std::vector<truth::Path> keys_;
  PerEdition<std::vector<KnownLeg>> known_;  // By a leg's number.
};

}  // namespace lbrsim::shadow
