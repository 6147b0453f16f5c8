#pragma once

#include <cstring>

#include "isa/memory/host_region.hpp"

namespace lbrsim::isa {

inline constexpr unsigned kPageShift = 12;
inline constexpr u64 kPageSize = bit(kPageShift);

constexpr u64 page_start(u64 address) { return address & ~(kPageSize - 1); }
constexpr u64 page_offset(u64 address) { return address & (kPageSize - 1); }

// RAM from address 0. The low bits of a host address in it are the physical address.
class PhysicalMemory : public HostRegion {
 public:
  explicit PhysicalMemory(u64 size) : HostRegion(size, Use::data) {}

  template <typename T>
  T read(u64 address) {
    T value;
    std::memcpy(&value, at(address), sizeof value);
    return value;
  }

  template <typename T>
  void write(u64 address, const T& value) {
    std::memcpy(at(address), &value, sizeof value);
  }
};

}  // namespace lbrsim::isa
