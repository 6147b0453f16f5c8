// Sequences of edges are counted by 64-bit hashes of their locations, which the truth and the
// samples make alike. Among 10^7 sequences, the chance that any two share one is 3 in a million.
#pragma once

#include <span>
#include <vector>

#include "common/random.hpp"

namespace lbrsim::truth {

// Never 0.
constexpr u64 edge_hash(u64 from, u64 to) {
  u64 state = split_mix(from) ^ to;
  return split_mix(state) | bit(63);
}

inline constexpr u64 kEmptyContext = 1;

constexpr u64 context_hash(u64 outer_context, u64 call_hash) {
  return split_mix(outer_context) ^ call_hash;
}

// The hash of the last so many edges.
class RollingPath {
 public:
  explicit RollingPath(u32 length) : edges_(length) {
    for (u32 power = 0; power < length; ++power) weight_of_leaver_ *= kMultiplier;
  }

  void push(u64 edge) {
    push_each({&edge, 1}, [](u64, bool) {});
  }

  // Calls `visit(hash(), is_whole())` after each.
  void push_each(std::span<const u64> edges, auto visit) {
    // Copies, which the compiler can keep in registers.
    u64* const ring = edges_.data();
    const u64 length = edges_.size(), weight_of_leaver = weight_of_leaver_;
    u64 hash = hash_, next = next_, leaver = ring[next];
    for (const u64 edge : edges) {
      hash = hash * kMultiplier + (edge - leaver * weight_of_leaver);
      ring[next] = edge;
      next = next + 1 == length ? 0 : next + 1;
      leaver = ring[next];
      visit(hash, leaver != 0);
    }
    hash_ = hash;
    next_ = next;
  }

  bool is_whole() const { return edges_[next_] != 0; }
  u64 hash() const { return hash_; }

  void clear() {
    edges_.assign(edges_.size(), 0);
    hash_ = 0;
  }

 private:
  static constexpr u64 kMultiplier = 0xD134'2543'DE82'EF95;

  std::vector<u64> edges_;
  std::size_t next_ = 0;
  u64 weight_of_leaver_ = 1;
  u64 hash_ = 0;
};

}  // namespace lbrsim::truth
