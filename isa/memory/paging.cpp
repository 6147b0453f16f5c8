#include "isa/memory/paging.hpp"

namespace lbrsim::isa {

Translation walk_page_tables(PhysicalMemory& memory, u64 root, u64 address, Access access,
                             bool user) {
  using namespace page_entry;
  const u32 cause = (access == Access::write ? page_fault::kWrite : 0) |
                    (access == Access::fetch ? page_fault::kFetch : 0) |
                    (user ? page_fault::kUser : 0);
  const Translation beyond_memory{{}, cause | page_fault::kProtection | page_fault::kReserved};
  const u64 needed = (user ? kUser : 0) | (access == Access::write ? kWritable : 0);
  const u64 forbidden = access == Access::fetch ? kNoExecute : 0;

  bool allowed = true;
  u64 table = root & kFrame;
  for (unsigned level = 3;; --level) {
    if (table >= memory.size()) return beyond_memory;
    const u64 slot = table + 8 * table_index(address, level);
    const auto entry = memory.read<u64>(slot);
    if ((entry & kPresent) == 0) return {{}, cause};
    allowed = allowed && (entry & needed) == needed && (entry & forbidden) == 0;

    if (level > 0 && (level == 3 || (entry & kLarge) == 0)) {
      memory.write(slot, entry | kAccessed);
      table = entry & kFrame;
      continue;
    }
    if (!allowed) return {{}, cause | page_fault::kProtection};
    const u64 within = low_bits(level_shift(level));
    const u64 physical = (entry & kFrame & ~within) | (address & within);
    if (physical >= memory.size()) return beyond_memory;
    memory.write(slot, entry | kAccessed | (access == Access::write ? kDirty : 0));
    return {physical};
  }
}

}  // namespace lbrsim::isa
