#pragma once

#include <array>
#include <bit>
#include <vector>

#include "models/core/config.hpp"
#include "models/core/ticks.hpp"

namespace lbrsim::core {

// Lines 256 GB apart share a number.
constexpr u32 line_of(u64 address) { return static_cast<u32>(address / kLineBytes); }

// One level of cache, with LRU replacement. It holds no data, only when each line arrives.
class Cache {
 public:
  // Where a line is held.
  using Place = i32*;

  // Without a `next` level, a miss goes to memory.
  Cache(const CacheConfig& config, Cache* next, unsigned memory_latency,
        unsigned prefetch_lines = 0);

  // When a request made at `time` has its data.
  Ticks access(u32 line, Ticks time) { return request(find_or_fill(line, time), line, time); }
  // The same, for a caller that remembers where it last found the line.
  [[gnu::always_inline]] Ticks access(u32 line, Ticks time, Place& place) {
    if (!holds(place, line)) place = find_or_fill(line, time);
    return request(place, line, time);
  }

  // The parts of an access that does not prefetch, for a caller that remembers places.
  Place any_place() { return fields_; }
  static bool holds(Place place, u32 line) { return *place == static_cast<i32>(line); }
  [[gnu::always_inline]] Place find_or_fill(u32 line, Ticks time) {
    const Place found = find(line);
    return found != nullptr ? found : fill(line, time);
  }
  // Returns when the line arrives.
  Ticks touch(Place place) {
    place[kLastUse] = static_cast<i32>(++uses_);
    return place[kArrival];
  }

  // An access from which only the line's presence is left: no time, no count and no prefetch.
  void warm(u32 line) {
    Place place = find(line);
    if (place == nullptr) {
      place = oldest_in(set_of(line));
      *place = static_cast<i32>(line);
      place[kArrival] = 0;
      place[kRequested] = 1;
    }
    touch(place);
  }

  u64 lines() const { return u64{set_mask_ + 1} * ways_; }

  void move_epoch(Ticks by);

  u64 fills() const { return fills_; }
  void reset_statistics() { fills_ = 0; }

 private:
  friend class TimingWriter;

  // A set is a row of groups of eight ways. A group has a vector of line numbers, and then these.
  static constexpr u32 kLastUse = kLanes;
  static constexpr u32 kArrival = 2 * kLanes;
  static constexpr u32 kRequested = 3 * kLanes;  // By the level above, and not merely prefetched.
  static constexpr u32 kGroupSize = 4 * kLanes;
  struct alignas(kGroupSize * sizeof(i32)) Group {
    Times lines = in_all_lanes(-1), last_uses{}, arrivals{}, requested{};
  };
  // Lines unused for longer than this many accesses count as equally old.
  static constexpr u32 kOldest = (1U << 31) / kMaxWays - 1;

  [[gnu::always_inline]] Ticks request(Place place, u32 line, Ticks time) {
    const Ticks arrival = std::max(time + latency_, touch(place));
    if (place[kRequested] == 0) [[unlikely]] {
      place[kRequested] = 1;
      prefetch_after(line, time);
    }
    return arrival;
  }

  Place set_of(u32 line) const { return fields_ + u64{(line & set_mask_) * set_size_}; }

  [[gnu::always_inline]] Place find(u32 line) const {
    const Place set = set_of(line);
    for (u64 group = 0;;) {
      const unsigned found = lanes_where(load_lanes(set + group) == static_cast<i32>(line));
      if (found != 0) return set + group + std::countr_zero(found);
      if ((group += kGroupSize) == set_size_) return nullptr;
    }
  }

  // Each way's key is its age and then its number, so the greatest key names it.
  [[gnu::always_inline]] Place oldest_in(Place set) const {
    const auto keys_of = [&](u32 group) {
      const Times last_uses = load_lanes(set + u64{group} * kGroupSize + kLastUse);
      const __m256i ages =
          _mm256_min_epu32(_mm256_sub_epi32(_mm256_set1_epi32(static_cast<i32>(uses_)),
                                            reinterpret_cast<__m256i>(last_uses)),
                           _mm256_set1_epi32(kOldest));
      return reinterpret_cast<Times>(ages) * i32{kMaxWays} | way_numbers_[group];
    };
    Times keys = keys_of(0);
    for (u32 group = 1; group * kLanes < ways_; ++group) keys = later(keys, keys_of(group));
    const u32 way = static_cast<u32>(latest(keys)) % kMaxWays;
    return set + way / kLanes * kGroupSize + way % kLanes;
  }

  void fetch_set(u32 line) const;
  Place fill(u32 line, Ticks time);
  void prefetch_after(u32 line, Ticks time);

  std::array<Times, kMaxWays / kLanes> way_numbers_;  // Negative beyond the last way.
  std::vector<Group> storage_;
  std::vector<u8> has_arrivals_;  // For each group of the last level: whether any may be above 0.
  i32* fields_;
  u32 uses_ = kOldest;
  u32 ways_;
  u32 set_size_;
  u32 set_mask_;
  Ticks latency_;
  Ticks memory_latency_;
  u32 prefetch_lines_;
  Cache* next_;
  u64 fills_ = 0;  // Prefetches included.
};

}  // namespace lbrsim::core
