#include "isa/memory/host_region.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <cerrno>

#include "common/error.hpp"

namespace lbrsim::isa {
namespace {

// Host addresses that Linux gives out only on request: they are terabytes away from where it starts
// programs, heaps and mappings in any of its layouts, and from AddressSanitizer's ranges.
constexpr u64 kFirstHome = 0x3800'0000'0000;
constexpr u64 kHomesEnd = 0x5000'0000'0000;
static_assert(kFirstHome % HostRegion::kMostBytes == 0);

}  // namespace

// A home belongs to the region that has its first bank there.
HostRegion::HostRegion(u64 size, Use use)
    : size_(size), use_(use), is_mapped_((size + kBankSize - 1) / kBankSize) {
  for (u64 home = kFirstHome; home < kHomesEnd; home += kMostBytes) {
    bytes_ = reinterpret_cast<u8*>(home);
    if (map_bank(0)) return;
  }
  refuse();
}

HostRegion::~HostRegion() {
  for (u64 bank = 0; bank < is_mapped_.size(); ++bank) {
    if (is_mapped_[bank] != 0) munmap(bytes_ + bank * kBankSize, kBankSize);
  }
}

void HostRegion::provide(u64 offset, u64 size) {
  for (u64 bank = offset / kBankSize; bank * kBankSize < offset + size; ++bank) {
    if (is_mapped_[bank] == 0 && !map_bank(bank)) refuse();
  }
}

bool HostRegion::map_bank(u64 bank) {
  u8* start = bytes_ + bank * kBankSize;
  const bool mapped =
      mmap(start, kBankSize, PROT_READ | PROT_WRITE | (use_ == Use::code ? PROT_EXEC : 0),
           MAP_FIXED_NOREPLACE | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) == start;
  // The first bank stays small, for the sake of short runs.
  if (mapped && bank > 0) madvise(start, kBankSize, MADV_HUGEPAGE);
  is_mapped_[bank] = mapped ? 1 : 0;
  return mapped;
}

void HostRegion::refuse() const {
  const char* reason = std::strerror(errno);
  if (use_ == Use::code) {
    throw Error(
        fmt::format("out of memory for translated code ({}); see `ulimit -v`, or set "
                    "simulation.translate_after to 0",
                    reason));
  }
  throw Error(fmt::format(
      "out of memory: the host will not let the simulated machine use more than {} MB ({}); see "
      "`ulimit -v` and `ulimit -d`",
      std::ranges::count(is_mapped_, 1) * kBankSize >> 20, reason));
}

}  // namespace lbrsim::isa
