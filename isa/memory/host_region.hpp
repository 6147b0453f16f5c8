#pragma once

#include <vector>

#include "common/types.hpp"

namespace lbrsim::isa {

// A range of host addresses that starts as zeros and never moves. The host maps each bank of it on
// first use, so a limit on address space counts only what is used.
class HostRegion {
 public:
  static constexpr u64 kMostBytes = bit(39);
  static constexpr u64 kBankSize = bit(21);  // A huge page of the host.

  enum class Use { data, code };

  HostRegion(u64 size, Use use);
  ~HostRegion();
  HostRegion(const HostRegion&) = delete;
  HostRegion& operator=(const HostRegion&) = delete;

  // Of a host address, in whichever region has it.
  static u64 offset_of(u64 host) { return host % kMostBytes; }

  u64 size() const { return size_; }

  // Good to the end of its bank, and beyond that as far as `provide` has been asked. Both
  // throw Error if the host has no more memory.
  u8* at(u64 offset) {
    if (is_mapped_[offset / kBankSize] == 0) [[unlikely]] {
      provide(offset, 1);
    }
    return bytes_ + offset;
  }
  void provide(u64 offset, u64 size);

 private:
  bool map_bank(u64 bank);
  [[noreturn]] void refuse() const;

  u8* bytes_ = nullptr;
  u64 size_;
  Use use_;
  std::vector<u8> is_mapped_;  // By bank.
};

}  // namespace lbrsim::isa
