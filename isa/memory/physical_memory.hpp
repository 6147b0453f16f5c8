#pragma once

#include <cstring>

#include "common/types.hpp"

namespace lbrsim::isa {

inline constexpr unsigned kPageShift = 12;
inline constexpr u64 kPageSize = bit(kPageShift);

constexpr u64 page_start(u64 address) { return address & ~(kPageSize - 1); }
constexpr u64 page_offset(u64 address) { return address & (kPageSize - 1); }

// RAM from address 0, as one run of host memory. It starts as zeros, and the host pays only for the
// pages that are touched.
class PhysicalMemory {
 public:
  explicit PhysicalMemory(u64 size);
  ~PhysicalMemory();
  PhysicalMemory(const PhysicalMemory&) = delete;
  PhysicalMemory& operator=(const PhysicalMemory&) = delete;

  u64 size() const { return size_; }
  u8* at(u64 address) const { return bytes_ + address; }

  template <typename T>
  T read(u64 address) const {
    T value;
    std::memcpy(&value, at(address), sizeof value);
    return value;
  }

  template <typename T>
  void write(u64 address, const T& value) {
    std::memcpy(at(address), &value, sizeof value);
  }

 private:
  u8* bytes_;
  u64 size_;
};

}  // namespace lbrsim::isa
