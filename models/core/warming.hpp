// Brings the outer caches up to date with what untimed code has used. They see only the timed
// windows otherwise, and would miss on much that they really hold.
#pragma once

#include <span>
#include <vector>

#include "isa/memory/footprint.hpp"
#include "models/core/cache.hpp"

namespace lbrsim::core {

class Warming {
 public:
  // `l3` may be null.
  Warming(Cache& l2, Cache* l3, unsigned prefetch_lines)
      : l2_(l2), l3_(l3), prefetch_lines_(prefetch_lines) {}

  // The order of uses is known only between one stretch of untimed code and the next.
  void add(std::vector<isa::Footprint::Page> stretch) { stretches_.push_back(std::move(stretch)); }
  std::size_t stretches() const { return stretches_.size(); }

  // Passes on the stretches so far.
  void apply();

 private:
  // Leaves each line in the last stretch that used it, and returns how many each then has.
  std::vector<u64> keep_last_uses();
  void warm(Cache& cache, std::span<const u64> lines_in_stretch) const;

  Cache& l2_;
  Cache* l3_;
  unsigned prefetch_lines_;
  std::vector<std::vector<isa::Footprint::Page>> stretches_;
  std::vector<u64> used_later_;  // The lines of each frame.
};

}  // namespace lbrsim::core
