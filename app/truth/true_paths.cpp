#include "app/truth/true_paths.hpp"

namespace lbrsim::truth {

void TruePaths::follow(const Stretch& stretch, const PathCounts& paths) {
  while (edge_hashes_.size() <= paths.size()) {
    const Path path = paths.at(static_cast<u32>(edge_hashes_.size())).path;
    edge_hashes_.push_back(path.is_wanted_by(question_.filter) ? edge_hash(path.from, path.to) : 0);
  }

  Stretch::ForEach<u64> hashes;
  std::size_t edges = 0, whole = 0;
  for (const u32 number : std::span(stretch.numbers).first(stretch.branches.size())) {
    const u64 edge = edge_hashes_[number];
    hashes[edges] = edge;
    edges += edge >> 63;
  }
  recent_.push_each(std::span(hashes).first(edges), [&](u64 hash, bool is_whole) {
    hashes[whole] = hash;
    whole += is_whole ? 1 : 0;
  });
  counts_.add_each(std::span(hashes).first(whole));
}

void TruePaths::switch_threads(u32 previous, u32 next) {
  waiting_.insert_or_assign(previous, recent_);
  recent_ = waiting_.try_emplace(next, question_.length).first->second;
}

}  // namespace lbrsim::truth
