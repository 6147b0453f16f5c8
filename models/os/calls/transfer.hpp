// Moving bytes between guest memory and a file that may not be ready.
#pragma once

#include <sys/uio.h>

#include "models/os/calls/call.hpp"

namespace lbrsim::os {

// One or more pieces of guest memory, as one run of bytes.
class Buffers {
 public:
  Buffers(AddressSpace& memory, u64 address, u64 size);
  Buffers(Pointer<iovec> list, u64 count);

  u64 size() const { return size_; }
  void require_writable() const;
  void read(u64 offset, std::span<char> bytes) const;
  void write(u64 offset, std::span<const char> bytes) const;

 private:
  void add(u64 address, u64 size);
  void for_each_part(u64 offset, u64 size, auto visit) const;

  AddressSpace& memory_;
  std::vector<std::pair<u64, u64>> pieces_;
  u64 size_ = 0;
};

// Tries `operation`, which returns as a call to the host does, and waits for `events` if it would
// block.
i64 when_ready(Call& call, File& file, short events, bool may_wait,
               const std::function<i64()>& operation);

// Gives `put` the bytes piece by piece until it has taken them all. Call::progress counts them.
i64 send_all(Call& call, File& file, const Buffers& buffers, bool may_wait, bool may_signal,
             const std::function<i64(std::span<const char>)>& put);

// Of a signalfd.
i64 read_signal(Call& call, const File& file, const Buffers& buffers);

}  // namespace lbrsim::os
