#pragma once

#include <algorithm>
#include <vector>

#include "models/core/config.hpp"

namespace lbrsim::core {

inline constexpr u64 kLineBytes = 64;
inline constexpr u64 kMaxWays = 64;

// One level of cache, with LRU replacement. It holds no data, only when each line arrives.
class Cache {
 public:
  // Without a `next` level, a miss goes to memory.
  Cache(const CacheConfig& config, Cache* next, unsigned memory_latency,
        unsigned prefetch_lines = 0);

  // The cycle at which a request made at `cycle` has its data.
  u64 access(u64 address, u64 cycle) {
    return std::max(cycle + latency_, touch(address / kLineBytes, cycle).arrival);
  }

  u64 misses() const { return misses_; }
  void reset_statistics() { misses_ = 0; }

 private:
  struct Line {
    u64 number = kNever;
    u64 arrival = 0;
    u64 last_use = 0;
    bool requested = false;  // By the level above, and not merely prefetched.
  };

  Line& touch(u64 number, u64 cycle) {
    Line* line = hints_[number & hint_mask_];
    if (line->number != number) [[unlikely]] {
      line = &find_or_fill(number, cycle);
    }
    line->last_use = ++uses_;
    return *line;
  }

  Line& find_or_fill(u64 number, u64 cycle);
  u64 access_and_prefetch(u64 number, u64 cycle);

  std::vector<Line*> hints_;  // Where a line was last found, so that most hits cost one comparison.
  u64 hint_mask_;
  u64 latency_;
  u64 uses_ = 0;
  std::vector<Line> lines_;
  u64 ways_;
  u64 set_mask_;
  Cache* next_;
  u64 memory_latency_;
  u64 prefetch_lines_;
  u64 misses_ = 0;
};

}  // namespace lbrsim::core
