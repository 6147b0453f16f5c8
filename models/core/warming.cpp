#include "models/core/warming.hpp"

namespace lbrsim::core {

static_assert(kLineBytes == bit(isa::Footprint::kLineShift));

void Warming::apply() {
  const std::vector<u64> lines_in_stretch = keep_last_uses();
  if (l3_ != nullptr) warm(*l3_, lines_in_stretch);
  warm(l2_, lines_in_stretch);
  stretches_.clear();
}

std::vector<u64> Warming::keep_last_uses() {
  std::vector<u64> counts(stretches_.size());
  for (std::size_t stretch = stretches_.size(); stretch-- > 0;) {
    for (auto& [address, lines] : stretches_[stretch]) {
      const u64 frame = address >> isa::kPageShift;
      if (frame >= used_later_.size()) used_later_.resize(2 * frame + 1);
      for (unsigned ahead = 0; ahead < prefetch_lines_; ++ahead) lines |= lines << 1;
      lines &= ~used_later_[frame];
      used_later_[frame] |= lines;
      counts[stretch] += std::popcount(lines);
    }
  }
  for (const auto& stretch : stretches_) {
    for (const auto& page : stretch) used_later_[page.address >> isa::kPageShift] = 0;
  }
  return counts;
}

// Lines that were followed by half as many again as the cache holds are surely gone.
void Warming::warm(Cache& cache, std::span<const u64> lines_in_stretch) const {
  std::size_t first = stretches_.size();
  for (u64 lines = 0; first > 0 && 2 * lines < 3 * cache.lines();) {
    lines += lines_in_stretch[--first];
  }
  for (const auto& stretch : std::span(stretches_).subspan(first)) {
    for (auto [address, lines] : stretch) {
      for (; lines != 0; lines &= lines - 1) cache.warm(line_of(address) + std::countr_zero(lines));
    }
  }
}

}  // namespace lbrsim::core
