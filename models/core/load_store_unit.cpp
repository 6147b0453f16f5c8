#include "models/core/load_store_unit.hpp"

#include <cmath>

#include "models/core/statistics.hpp"

namespace lbrsim::core {

LoadStoreUnit::LoadStoreUnit(const Config& config, Cache& l2, Tlb& shared_tlb)
    : hit_latency_(ticks_of(config.l1d.latency)),
      forwarding_(static_cast<Ticks>(std::lround(config.forwarding_latency * kCycle))),
      failed_forwarding_(std::max(forwarding_, ticks_of(config.failed_forwarding_latency))),
      store_shadow_(std::max(failed_forwarding_ - hit_latency_, 0)),
      tlb_(config.tlb.data, config.tlb.shared_latency, &shared_tlb),
      l1d_(config.l1d, &l2, config.memory_latency) {
  places_.fill(l1d_.any_place());
}

Ticks LoadStoreUnit::access(u32 line, Ticks time) {
  time += tlb_.delay(line);
  const Cache::Place place = place_of(line) = l1d_.find_or_fill(line, time);
  return std::max(time + hit_latency_, l1d_.touch(place));
}

const LoadStoreUnit::Store* LoadStoreUnit::last_overlapping_store(u64 address, u32 bytes) {
  const u32 start = key_of(address, 0);
  const auto overlaps = [&](const Store& store, u32 margin) {
    const u32 size = store.key % (1 << kSizeBits);
    const i32 ahead = static_cast<i32>(store.key - size - start) >> kSizeBits;
    // One comparison for both sides, as the host cannot predict on which an unrelated store is.
    return static_cast<u32>(ahead) + size + margin - 1 < bytes + size + 2 * margin - 1 && size != 0;
  };
  const Store& first = last_store_to(address);
  const Store& last = last_store_to(address + bytes - 1);
  if (!overlaps(first, kWordBytes) && !overlaps(last, kWordBytes)) return nullptr;
  if (first.key == last.key && overlaps(first, 0)) return &first;
  for (u64 age = 1; age <= recent_.size(); ++age) {
    const Store& store = recent_[(stores_ - age) % recent_.size()];
    if (overlaps(store, 0)) return &store;
  }
  return nullptr;
}

// A store forwards only if it has all of the load's bytes. Otherwise the load waits until the store
// is in the cache, and only one such load is served at a time.
[[gnu::flatten]] Ticks LoadStoreUnit::load_slowly(u64 address, u32 bytes, Ticks time) {
  const Ticks from_cache = access(line_of(address), time);
  const Store* store = last_overlapping_store(address, bytes);
  if (store == nullptr || store->time <= time - store_shadow_) return from_cache;
  const u32 size = store->key % (1 << kSizeBits);
  const u32 offset = (key_of(address, size) - store->key) >> kSizeBits;
  if (offset + bytes <= size) return store->time + forwarding_;
  ++failed_forwards_;
  last_failure_ends_ = std::max(last_failure_ends_, store->time) + failed_forwarding_;
  return std::max(from_cache, last_failure_ends_);
}

void LoadStoreUnit::move_epoch(Ticks by) {
  for (Ticks* time : {&lines_arrive_, &last_failure_ends_}) core::move_epoch(*time, by);
  for (Store& store : recent_) core::move_epoch(store.time, by);
  for (Store& store : by_word_) core::move_epoch(store.time, by);
  l1d_.move_epoch(by);
}

void LoadStoreUnit::add_to(Statistics& statistics) const {
  statistics.l1d_misses = l1d_.fills();
  statistics.dtlb_misses = tlb_.misses();
  statistics.failed_forwards = failed_forwards_;
}

void LoadStoreUnit::reset_statistics() {
  l1d_.reset_statistics();
  tlb_.reset_statistics();
  failed_forwards_ = 0;
}

}  // namespace lbrsim::core
