#include "isa/memory/footprint.hpp"

#include <immintrin.h>

#include <bit>

namespace lbrsim::isa {
namespace {

constexpr u64 kFramesInWord = 64;

}  // namespace

void Footprint::stop() {
  is_on_ = false;
  listed_.clear();
}

void Footprint::list(u64 frame) {
  if (frame / kFramesInWord >= listed_.size()) listed_.resize(frame / kFramesInWord + 1);
  listed_[frame / kFramesInWord] |= bit(frame % kFramesInWord);
}

std::vector<Footprint::Page> Footprint::take() {
  std::vector<Page> pages;
  for (u64 word = 0; word < listed_.size(); ++word) {
    for (u64 frames = listed_[word]; frames != 0; frames &= frames - 1) {
      const u64 address = (word * kFramesInWord + std::countr_zero(frames)) << kPageShift;
      auto* const halves = reinterpret_cast<__m256i*>(&marks_[line_of(address)]);
      const u64 lines = static_cast<u32>(_mm256_movemask_epi8(halves[0])) |
                        u64{static_cast<u32>(_mm256_movemask_epi8(halves[1]))} << 32;
      if (lines == 0) continue;
      halves[0] = halves[1] = _mm256_setzero_si256();
      pages.push_back({address, lines});
    }
  }
  return pages;
}

}  // namespace lbrsim::isa
