#include "app/score/sampled_profile.hpp"

namespace lbrsim::score {

void SampledProfile::add(const Shown& sample) {
  numbers_.resize(sample.paths.size());
  paths_.add_each(sample.paths, numbers_);
  cycles_.resize(paths_.size() + 1);
  for (std::size_t index = 0; index < numbers_.size(); ++index) {
    cycles_[numbers_[index]] += sample.cycles[index];
  }
  if (!counts_runs_) return;

  recent_.clear();
  hashes_.clear();
  for (auto older = sample.paths.rbegin(); older != sample.paths.rend(); ++older) {
    recent_.push(truth::edge_hash(older->from, older->to));
    if (recent_.is_whole()) hashes_.push_back(recent_.hash());
  }
  runs_.add_each(hashes_);
}

}  // namespace lbrsim::score
