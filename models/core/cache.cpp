#include "models/core/cache.hpp"

#include "isa/memory/physical_memory.hpp"
#include "models/core/host_cache.hpp"

namespace lbrsim::core {

Cache::Cache(const CacheConfig& config, Cache* next, unsigned memory_latency,
             unsigned prefetch_lines)
    : ways_(config.ways),
      set_size_((ways_ + kLanes - 1) / kLanes * kGroupSize),
      set_mask_(config.kilobytes * (1024 / kLineBytes) / ways_ - 1),
      latency_(ticks_of(config.latency)),
      memory_latency_(ticks_of(memory_latency)),
      prefetch_lines_(prefetch_lines),
      next_(next) {
  storage_.resize(u64{set_mask_ + 1} * set_size_ / kGroupSize);
  has_arrivals_.resize(storage_.size());
  fields_ = reinterpret_cast<i32*>(storage_.data());
  for (u32 way = 0; way < kMaxWays; ++way) {
    way_numbers_[way / kLanes][way % kLanes] = way < ways_ ? static_cast<i32>(way) : -1;
  }
}

// The host would otherwise miss on its parts one after another.
void Cache::fetch_set(u32 line) const {
  for (u32 field = 0; field < set_size_; field += kArrival) {
    fetch_into_host_cache(set_of(line) + field);
  }
}

Cache::Place Cache::fill(u32 line, Ticks time) {
  if (next_ != nullptr) next_->fetch_set(line);
  const Place place = oldest_in(set_of(line));
  ++fills_;
  place[kArrival] = next_ != nullptr ? next_->access(line, time) : time + memory_latency_;
  *place = static_cast<i32>(line);
  place[kRequested] = 0;
  has_arrivals_[(place - fields_) / kGroupSize] = 1;
  return place;
}

// The first request for a line also fetches the next ones, up to the end of its page.
void Cache::prefetch_after(u32 line, Ticks time) {
  constexpr u32 kLinesInPage = isa::kPageSize / kLineBytes;
  for (u32 left = std::min(prefetch_lines_, ~line % kLinesInPage); left > 0; --left) {
    touch(find_or_fill(++line, time));
  }
}

// Most of the last level is left alone, or this would empty the host's caches.
void Cache::move_epoch(Ticks by) {
  for (std::size_t group = 0; group < storage_.size(); ++group) {
    if (next_ == nullptr && has_arrivals_[group] == 0) continue;
    Times& arrivals = storage_[group].arrivals;
    arrivals = later(arrivals - by, Times{});
    has_arrivals_[group] = lanes_where(arrivals != 0) != 0 ? 1 : 0;
  }
}

}  // namespace lbrsim::core
