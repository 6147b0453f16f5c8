// A futex has no queue of its own: its waiters are the blocked threads that hold its key.
#pragma once

#include "models/os/tasks/task.hpp"

namespace lbrsim::os {

struct Linux;

FutexKey futex_key(AddressSpace& memory, u64 address);

// At most `limit` of them, longest waiting first.
std::vector<FutexWait*> futex_waiters(Linux& os, const FutexKey& key, u64 limit, u32 bitset = ~0U);

u64 wake_futex(Linux& os, const FutexKey& key, u64 limit, u32 bitset = ~0U);

// A thread is leaving its memory: hands on its robust mutexes, and tells whoever joins it.
void release_futexes(Linux& os, Thread& thread);

}  // namespace lbrsim::os
