// The parts of the truth that stand in for something larger.
#include <gtest/gtest.h>

#include <deque>
#include <random>

#include "app/truth/hash_counts.hpp"
#include "app/truth/private_lbr.hpp"

namespace lbrsim::truth {
namespace {

TEST(HashCounts, BeyondTheirBoundKeepCountingWhatTheyHave) {
  HashCounts counts(1000);
  for (int round = 0; round < 3; ++round) {
    for (u64 hash = 0; hash < 1500; ++hash) counts.add(hash, 2);
  }
  EXPECT_EQ(counts.count(999), 6);
  EXPECT_EQ(counts.count(1000), 0);
  EXPECT_EQ(counts.untracked(), 500 * 6);
  EXPECT_EQ(counts.total(), 1500 * 6);
}

TEST(PrivateLbr, AgreesWithAQueueOfEachDepth) {
  std::mt19937_64 random(1);
  for (const u32 depth : {1, 4, 32, 1024}) {
    PrivateLbr lbr;
    std::deque<Call> queue;
    bool overflowed = false;
    std::vector<Call> calls;
    for (u64 step = 0; step < 30'000; ++step) {
      const bool is_rising = step % 10'000 < 7000;
      if (random() % 10 < (is_rising ? 8 : 3)) {
        lbr.push(step, step);
        queue.push_front({step, step});
        overflowed |= queue.size() > depth;
        queue.resize(std::min<std::size_t>(queue.size(), depth));
      } else {
        lbr.pop();
        if (!queue.empty()) queue.pop_front();
      }
      if (step > 200 && step % 37 != 0) continue;
      ASSERT_EQ(lbr.read(depth, calls), overflowed) << step;
      ASSERT_TRUE(std::ranges::equal(calls, queue)) << step;
    }
  }
}

}  // namespace
}  // namespace lbrsim::truth
