#include "models/os/tasks/futex.hpp"

#include <linux/futex.h>

#include <utility>

#include "models/os/linux.hpp"

namespace lbrsim::os {
namespace {

struct RobustListHead {
  u64 first;
  u64 futex_offset;
  u64 being_changed;
};

void abandon_mutex(Linux& os, Thread& owner, u64 address) {
  AddressSpace& memory = *owner.memory;
  const auto word = memory.read<u32>(address);
  if ((word & FUTEX_TID_MASK) != owner.tid) return;
  memory.write<u32>(address, (word & FUTEX_WAITERS) | FUTEX_OWNER_DIED);
  wake_futex(os, futex_key(memory, address), 1);
}

void abandon_robust_mutexes(Linux& os, Thread& thread, u64 list) {
  constexpr u64 kAddressBits = ~u64{1};  // The lowest marks priority inheritance.
  const auto head = thread.memory->read<RobustListHead>(list);
  u64 entry = head.first & kAddressBits;
  for (int count = 0; entry != list && count < ROBUST_LIST_LIMIT; ++count) {
    abandon_mutex(os, thread, entry + head.futex_offset);
    entry = thread.memory->read<u64>(entry) & kAddressBits;
  }
  if (head.being_changed != 0) {
    abandon_mutex(os, thread, (head.being_changed & kAddressBits) + head.futex_offset);
  }
}

// There is nobody left to tell of a bad address.
void ignoring_faults(auto action) {
  try {
    action();
  } catch (const Errno&) {
  }
}

}  // namespace

FutexKey futex_key(AddressSpace& memory, u64 address) {
  require(address % sizeof(u32) == 0, EINVAL);
  const Region* region = memory.region_at(address);
  if (region == nullptr || !region->shared) return {{}, &memory, address};
  return {region->file->inode(), nullptr, region->offset_of(address)};
}

std::vector<FutexWait*> futex_waiters(Linux& os, const FutexKey& key, u64 limit, u32 bitset) {
  std::vector<FutexWait*> waiters;
  for (Thread* thread : os.scheduler.blocked()) {
    if (waiters.size() == limit) break;
    if (!thread->call || !thread->call->futex) continue;
    FutexWait& wait = *thread->call->futex;
    if (wait.key == key && (wait.bitset & bitset) != 0 && !wait.woken) waiters.push_back(&wait);
  }
  return waiters;
}

u64 wake_futex(Linux& os, const FutexKey& key, u64 limit, u32 bitset) {
  const std::vector<FutexWait*> waiters = futex_waiters(os, key, limit, bitset);
  for (FutexWait* waiter : waiters) waiter->woken = true;
  return waiters.size();
}

void release_futexes(Linux& os, Thread& thread) {
  if (const u64 list = std::exchange(thread.robust_list, 0)) {
    ignoring_faults([&] { abandon_robust_mutexes(os, thread, list); });
  }
  if (const u64 address = std::exchange(thread.clear_tid_address, 0)) {
    ignoring_faults([&] {
      thread.memory->write<u32>(address, 0);
      wake_futex(os, futex_key(*thread.memory, address), 1);
    });
  }
}

}  // namespace lbrsim::os
