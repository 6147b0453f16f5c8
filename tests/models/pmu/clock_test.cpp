#include "models/interfaces/clock.hpp"

#include <gtest/gtest.h>

#include <random>

namespace lbrsim {
namespace {

TEST(Clock, RoundsTimeUpToWholeCycles) {
  std::mt19937_64 random(1);
  for (const u64 period : {1, 2, 333, 400, 1024, 1'000'003}) {
    const Clock clock(sc_core::sc_time::from_value(period));
    for (unsigned bits = 0; bits < 64; ++bits) {
      const u64 edge = (random() >> bits) / period * period;
      for (const u64 time : {edge - 1, edge, edge + 1}) {
        EXPECT_EQ(clock.cycles(sc_core::sc_time::from_value(time)),
                  time / period + (time % period != 0 ? 1 : 0))
            << time << " over " << period;
      }
    }
  }
}

}  // namespace
}  // namespace lbrsim
