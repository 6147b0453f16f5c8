#include "models/core/cache.hpp"

#include "isa/memory/physical_memory.hpp"

namespace lbrsim::core {
namespace {

constexpr u64 kHints = 2048;

}  // namespace

Cache::Cache(const CacheConfig& config, Cache* next, unsigned memory_latency,
             unsigned prefetch_lines)
    : hint_mask_(kHints - 1),
      latency_(config.latency),
      lines_(u64{config.kilobytes} * 1024 / kLineBytes),
      ways_(config.ways),
      set_mask_(lines_.size() / ways_ - 1),
      next_(next),
      memory_latency_(memory_latency),
      prefetch_lines_(prefetch_lines) {
  hints_.assign(kHints, lines_.data());
}

Cache::Line& Cache::find_or_fill(u64 number, u64 cycle) {
  Line* const set = &lines_[(number & set_mask_) * ways_];
  Line* line =
      std::find_if(set, set + ways_, [&](const Line& way) { return way.number == number; });
  if (line == set + ways_) {
    line = std::min_element(set, set + ways_,
                            [](const Line& a, const Line& b) { return a.last_use < b.last_use; });
    line->number = number;
    line->arrival = next_ != nullptr ? next_->access_and_prefetch(number * kLineBytes, cycle)
                                     : cycle + memory_latency_;
    ++misses_;
  }
  hints_[number & hint_mask_] = line;
  return *line;
}

// As in hardware, prefetching stops at the end of the page: the next frame is someone else's.
u64 Cache::access_and_prefetch(u64 address, u64 cycle) {
  const u64 arrival = access(address, cycle);
  for (u64 ahead = 1; ahead <= prefetch_lines_; ++ahead) {
    const u64 next_line = address + ahead * kLineBytes;
    if (isa::page_offset(next_line) == 0) break;
    access(next_line, cycle);
  }
  return arrival;
}

}  // namespace lbrsim::core
