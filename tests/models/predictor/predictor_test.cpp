#include "models/predictor/predictor.hpp"

#include <gtest/gtest.h>

#include <random>
#include <set>

#include "models/predictor/history_hashes.hpp"

namespace lbrsim::predictor {
namespace {

constexpr u8 kLength = 5;

class Bench {
 public:
  explicit Bench(const Config& config)
      : predictor_(Predictor::create(sc_core::sc_gen_unique_name("predictor"), config)) {}

  Prediction take(BranchKind kind, u64 from, u64 to, bool taken = true) {
    return predictor_->resolve(
        {.from = from, .to = to, .kind = kind, .length = kLength, .taken = taken});
  }

  bool misses(u64 from, bool taken) {
    return take(BranchKind::conditional, from, from + (taken ? 64 : kLength), taken) ==
           Prediction::wrong;
  }

  bool misses_return(u64 to) { return take(BranchKind::ret, 0x9000, to) == Prediction::wrong; }

 private:
  std::unique_ptr<Predictor> predictor_;
};

// The misses of `step` in `steps` calls, after as many to learn from.
int misses_once_trained(int steps, auto step) {
  int misses = 0;
  for (int i = 0; i < 2 * steps; ++i) misses += step(i) && i >= steps ? 1 : 0;
  return misses;
}

TEST(Bimodal, MissesEachExitOfALoopOnce) {
  for (const int trips : {4, 10, 25}) {
    Bench bench({.direction = Direction::bimodal});
    EXPECT_EQ(misses_once_trained(1000, [&](int i) { return bench.misses(0x100, i % trips != 0); }),
              1000 / trips);
  }
}

TEST(Gshare, LearnsALoopExactlyIfItsHistoryCoversIt) {
  for (const unsigned history : {4, 9, 12}) {
    for (const int trips : {5, 10, 20}) {
      Bench bench({.direction = Direction::gshare, .gshare_history = history});
      const int misses =
          misses_once_trained(1000, [&](int i) { return bench.misses(0x100, i % trips != 0); });
      EXPECT_EQ(misses, trips <= static_cast<int>(history) + 1 ? 0 : 1000 / trips)
          << history << " " << trips;
    }
  }
}

TEST(Tage, LearnsAPeriodOfTenAmongOtherBranches) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 8; ++trial) {
    const auto pattern = random();
    Bench bench({});
    const int misses = misses_once_trained(10'000, [&](int i) {
      bench.misses(0x100, i % 2 == 0);
      bench.misses(0x140, i % 3 == 0);
      bench.misses(0x180, false);
      const bool missed = bench.misses(0x200, ((pattern >> (i % 10)) & 1) != 0);
      bench.misses(0x240, true);
      return missed;
    });
    EXPECT_LT(misses, 10) << "pattern " << pattern;
  }
}

TEST(Tage, SeesAsFarBackAsItsLongestHistory) {
  const auto misses = [](unsigned history) {
    Bench bench({.tage_history = history});
    return misses_once_trained(15'000, [&](int i) { return bench.misses(0x100, i % 150 != 0); });
  };
  EXPECT_EQ(misses(160), 0);
  EXPECT_GE(misses(100), 15'000 / 150);
}

TEST(Directions, OnlyThePerfectOneBeatsACoin) {
  for (const Direction direction :
       {Direction::tage, Direction::gshare, Direction::bimodal, Direction::perfect}) {
    Bench bench({.direction = direction});
    std::mt19937 random(2);
    const int misses =
        misses_once_trained(10'000, [&](int) { return bench.misses(0x100, random() % 2 == 0); });
    if (direction == Direction::perfect) {
      EXPECT_EQ(misses, 0);
    } else {
      EXPECT_NEAR(misses, 5000, 200);
    }
  }
}

TEST(HistoryHashes, DependOnExactlyTheLastOutcomes) {
  std::mt19937 random(3);
  for (const unsigned outcomes : {1, 5, 32, 200, 1000}) {
    const HistoryHashes::Length length(outcomes);
    // The two differ in their pasts, and surely in the last outcome of those.
    Journal journal;
    HistoryHashes singly(outcomes, journal), in_rows(outcomes, journal);
    for (int branch = 0; branch < 3000; ++branch) singly.follow(random() % 2 == 0);
    for (int branch = 0; branch < 17; ++branch) in_rows.follow(random() % 2 == 0);
    singly.follow(true);
    in_rows.follow(false);
    for (unsigned shared = 0; shared < 2400; shared += kLanes) {
      std::array<u32, kLanes + Conditionals::kSlack> keys{};
      for (u32& key : keys) key = Conditionals::key_of(random(), random() % 2 == 0);
      const Conditionals row{.keys = keys.data(), .count = kLanes};
      const HistoryHashes::Branch first = in_rows.follow(row);
      const Lanes hashes = first.sums() - first.older_parts(length);
      for (unsigned lane = 0; lane < kLanes; ++lane) {
        ASSERT_EQ(singly.follow(row.is_taken(lane)).hash(length) == hashes[lane],
                  shared + lane >= outcomes)
            << "length " << outcomes << " after " << shared + lane;
      }
    }
  }
}

TEST(ReturnStack, MissesOnceForEachCallBeyondItsDepth) {
  for (const int entries : {1, 12, 16, 32}) {
    for (const int depth : {1, 16, 17, 50}) {
      Bench bench({.return_stack = static_cast<unsigned>(entries)});
      for (int level = 0; level < depth; ++level) {
        bench.take(BranchKind::call, 0x1000 + 16 * level, 0x8000);
      }
      int misses = 0;
      for (int level = depth; level-- > 0;) {
        misses += bench.misses_return(0x1000 + 16 * level + kLength) ? 1 : 0;
      }
      EXPECT_EQ(misses, std::max(0, depth - entries)) << entries << " " << depth;
    }
  }
}

TEST(ReturnStack, AZeroLengthCallUnbalancesItOnlyOnRequest) {
  for (const bool pushes : {false, true}) {
    Bench bench({.zero_length_call_pushes = pushes});
    bench.take(BranchKind::call, 0x1000, 0x8000);
    bench.take(BranchKind::zero_length_call, 0x8000, 0x8000 + kLength);
    EXPECT_EQ(bench.misses_return(0x1000 + kLength), pushes);
  }
}

TEST(TargetBuffer, HoldsAsManyJumpsAsItHasEntries) {
  for (const int jumps : {64, 128}) {
    Bench bench({.target_buffer_bits = 6});
    const int late = misses_once_trained(jumps, [&](int i) {
      return bench.take(BranchKind::jump, 0x1000 + 3 * (i % jumps), 0x8000) ==
             Prediction::at_decode;
    });
    EXPECT_EQ(late, jumps <= 64 ? 0 : jumps);
  }
}

TEST(IndirectPredictor, FollowsARepeatingSequenceOfTargets) {
  constexpr std::array<u64, 12> kProgram{1, 2, 1, 3, 1, 2, 4, 1, 2, 1, 3, 5};
  Bench bench({});
  EXPECT_EQ(misses_once_trained(1200,
                                [&](int i) {
                                  const u64 handler = 0x4000 + 48 * kProgram[i % kProgram.size()];
                                  return bench.take(BranchKind::indirect_jump, 0x100, handler) ==
                                         Prediction::wrong;
                                }),
            0);
}

std::vector<Surprise> resolve_singly(BranchPredictor& predictor, const Legs& legs) {
  std::vector<Surprise> surprises;
  RetiredBranch branches[kMaxLegBranches];
  for (u32 leg = 0, index = 0; leg < legs.ids.size(); ++leg) {
    const RetiredBranch* end = spell_leg(legs[legs.ids[leg]], 0, {}, legs.user, branches);
    for (u8 site = 0; branches + site != end; ++site, ++index) {
      const Prediction prediction = predictor.resolve(branches[site]);
      if (prediction != Prediction::correct) surprises.push_back({leg, index, site, prediction});
    }
  }
  return surprises;
}

TEST(Legs, ResolveAsSingleBranchesDoAndLeaveNoTraceOnceTakenBack) {
  std::mt19937 random(4);
  std::vector<std::array<BranchSite, 4>> units(30);  // Some share addresses, as processes do.
  std::vector<Leg> known;
  for (u64 unit = 0; unit < units.size(); ++unit) {
    auto& sites = units[unit];
    for (u64 site = 0; site < sites.size(); ++site) {
      const auto kind =
          static_cast<BranchKind>(site < 3 ? 1 : std::array{1, 2, 3, 4, 6, 7}[unit % 6]);
      sites[site] = {.from = 64 * (unit % 25 + 1) + 16 * site, .length = kLength, .kind = kind};
      for (u64 target = 0; target < (is_indirect(kind) ? 3 : 1); ++target) {
        known.push_back({sites.data(), 64 * (random() % 30), 1, static_cast<u8>(site + 1), kind});
      }
    }
    known.push_back({sites.data(), 0, 1, static_cast<u8>(unit % 3), BranchKind::none});
  }
  // In small tables, branches that are predicted together often share an entry.
  for (const Config& config :
       {Config{.target_buffer_bits = 6}, Config{.direction = Direction::gshare, .return_stack = 1},
        Config{
            .counter_bits = 2, .tage_table_bits = 4, .target_buffer_bits = 4, .return_stack = 3}}) {
    const auto batched = Predictor::create(sc_core::sc_gen_unique_name("batched"), config);
    const auto single = Predictor::create(sc_core::sc_gen_unique_name("single"), config);
    std::set<Prediction> seen;
    for (int batch = 0; batch < 150; ++batch) {
      std::vector<LegId> ids(random() % (batch % 4 == 0 ? 6 : 400));
      u32 branches = 0;
      for (LegId& id : ids) {
        const u32 number = random() % (1 + random() % known.size());
        id = LegId::of(number, known[number].taken);
        branches += known[number].branches;
      }
      const Legs legs{.ids = ids, .known = known, .branches = branches};
      std::vector<Surprise> got;
      if (batch % 7 == 6) {
        got = resolve_singly(*batched, legs);
      } else {
        batched->resolve_legs(legs, got);
      }
      if (batch % 7 % 3 == 1) {
        batched->take_back_legs();
        continue;
      }
      ASSERT_TRUE(got == resolve_singly(*single, legs)) << batch;
      for (const Surprise& surprise : got) seen.insert(surprise.prediction);
    }
    EXPECT_EQ(seen, (std::set{Prediction::at_decode, Prediction::wrong}));
  }
}

}  // namespace
}  // namespace lbrsim::predictor
