#pragma once

#include <initializer_list>

#include "common/types.hpp"

namespace lbrsim::isa::test {

// SplitMix64, which gives the same numbers with every standard library.
class Random {
 public:
  explicit Random(u64 seed) : state_(seed) {}

  u64 next() {
    u64 mixed = state_ += 0x9E37'79B9'7F4A'7C15;
    mixed = (mixed ^ (mixed >> 30)) * 0xBF58'476D'1CE4'E5B9;
    mixed = (mixed ^ (mixed >> 27)) * 0x94D0'49BB'1331'11EB;
    return mixed ^ (mixed >> 31);
  }

  u64 below(u64 limit) { return next() % limit; }
  u64 around(u64 middle, u64 reach) { return middle - reach + below(2 * reach + 1); }
  bool percent(unsigned chance) { return below(100) < chance; }
  u64 one_of(std::initializer_list<u64> values) { return values.begin()[below(values.size())]; }

 private:
  u64 state_;
};

}  // namespace lbrsim::isa::test
