// Four-level page tables, with 2 MB and 1 GB pages.
#pragma once

#include <optional>

#include "isa/memory/physical_memory.hpp"

namespace lbrsim::isa {

namespace page_entry {
inline constexpr u64 kPresent = bit(0);
inline constexpr u64 kWritable = bit(1);
inline constexpr u64 kUser = bit(2);
inline constexpr u64 kAccessed = bit(5);
inline constexpr u64 kDirty = bit(6);
inline constexpr u64 kLarge = bit(7);
inline constexpr u64 kNoExecute = bit(63);
inline constexpr u64 kFrame = low_bits(52) & ~low_bits(kPageShift);
}  // namespace page_entry

// Bits of a page fault's error code.
namespace page_fault {
inline constexpr u32 kProtection = 1;
inline constexpr u32 kWrite = 2;
inline constexpr u32 kUser = 4;
inline constexpr u32 kReserved = 8;
inline constexpr u32 kFetch = 16;
}  // namespace page_fault

enum class Access { read, write, fetch };

constexpr bool is_canonical(u64 address) { return sign_extend(address, 48) == address; }

// Level 3 is the root, and level 0 maps 4 kB pages.
constexpr unsigned level_shift(unsigned level) { return kPageShift + 9 * level; }
constexpr u64 table_index(u64 address, unsigned level) {
  return (address >> level_shift(level)) % 512;
}

struct Translation {
  std::optional<u64> physical;
  u32 error_code = 0;  // Of the page fault, if there is no address.
};

// Sets the accessed and dirty bits as the hardware does.
Translation walk_page_tables(PhysicalMemory& memory, u64 root, u64 address, Access access,
                             bool user);

}  // namespace lbrsim::isa
