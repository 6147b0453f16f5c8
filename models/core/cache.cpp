#include "models/core/cache.hpp"

#include <bit>
#include <utility>

#include "isa/memory/physical_memory.hpp"

namespace lbrsim::core {
namespace {

constexpr u64 kMostHints = 16'384;

}  // namespace

Cache::Cache(const CacheConfig& config, Cache* next, unsigned memory_latency,
             unsigned prefetch_lines)
    : latency_(config.latency),
      lines_(u64{config.kilobytes} * 1024 / kLineBytes),
      ways_(config.ways),
      set_mask_(lines_.size() / ways_ - 1),
      next_(next),
      memory_latency_(memory_latency),
      prefetch_lines_(prefetch_lines) {
  hints_.assign(std::min(4 * std::bit_ceil(lines_.size()), kMostHints), lines_.data());
  hint_mask_ = hints_.size() - 1;
}

Cache::Line& Cache::find_or_fill(u64 number, u64 cycle) {
  // One pass without branches finds the line, or else the oldest: the least key wins.
  Line* const set = &lines_[(number & set_mask_) * ways_];
  u64 least = kNever;
  for (u64 way = 0; way < ways_; ++way) {
    const u64 age = (set[way].last_use + 1) & -u64{set[way].number != number};
    least = std::min(least, age * kMaxWays + way);
  }
  Line& line = set[least % kMaxWays];
  if (line.number != number) {
    line = {.number = number,
            .arrival = next_ != nullptr ? next_->access_and_prefetch(number, cycle)
                                        : cycle + memory_latency_};
    ++misses_;
  }
  hints_[number & hint_mask_] = &line;
  return line;
}

// The first request for a line also fetches the next ones, up to the end of its page.
u64 Cache::access_and_prefetch(u64 number, u64 cycle) {
  constexpr u64 kLinesInPage = isa::kPageSize / kLineBytes;
  Line& line = touch(number, cycle);
  const u64 arrival = std::max(cycle + latency_, line.arrival);
  if (!std::exchange(line.requested, true)) {
    const u64 last = std::min(number + prefetch_lines_, number | (kLinesInPage - 1));
    while (number < last) touch(++number, cycle);
  }
  return arrival;
}

}  // namespace lbrsim::core
