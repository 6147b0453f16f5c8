#include "isa/translator/use_trail.hpp"

#include <bit>
#include <cstring>

#include "isa/translator/plan.hpp"

namespace lbrsim::isa::translator {
namespace {

constexpr unsigned kSizeShift = 8 * UseWords::kSizeByte;

unsigned words_for(u64 bytes) { return (bytes + sizeof(u64) - 1) / sizeof(u64); }
u8* address_in(u64 word) { return reinterpret_cast<u8*>(word & low_bits(kSizeShift)); }

}  // namespace

std::vector<UseWords> lay_out_uses(std::span<const Step> steps) {
  std::vector<UseWords> layout;
  layout.reserve(steps.size());
  u16 next = 0;
  for (const Step& step : steps) {
    const bool pushes = step.way == Way::push || step.way == Way::call;
    const bool pops = step.way == Way::pop || step.way == Way::leave || step.way == Way::ret;
    const bool accesses = step.access.bytes != 0 && step.way != Way::address;
    const bool is_any = step.way == Way::interpreted;
    const bool overwrites = pushes || (accesses && step.access.stores);
    const bool stores = is_any || overwrites || step.way == Way::divide;
    const bool loads = is_any || pops || (accesses && step.access.loads);
    const bool updates = loads && stores && step.way == Way::reencoded;
    if (overwrites && !is_any) next += words_for(pushes ? sizeof(u64) : step.access.bytes);
    const u16 store = next;
    next += stores ? 1 : 0;
    const u16 load = updates ? store : next;
    next += loads && !updates ? 1 : 0;
    const UseWords words{load, stores ? store : next, next};
    layout.push_back(words);
  }
  return layout;
}

void read_uses(const u64* top, std::span<const UseWords> layout, MemoryUse* uses) {
  for (const UseWords& words : layout) {
    *uses++ = {address_in(top[-1 - words.load]), {address_in(top[-1 - words.store])}};
  }
}

u64* push_use(u64* stack, std::span<const UseWords> layout, unsigned index, const MemoryUse& use) {
  const UseWords& words = layout[index];
  u64* const top = stack + words_of(layout, index);
  top[-1 - words.store] = std::bit_cast<u64>(use.store);
  top[-1 - words.load] = std::bit_cast<u64>(use.load);
  return top - words.end;
}

void undo_stores(std::span<const u64> trail) {
  for (std::size_t word = 0; word < trail.size();) {
    const u64 use = trail[word++];
    const u64 bytes = use >> kSizeShift;
    if (bytes == 0) continue;
    std::memcpy(address_in(use), &trail[word], bytes);
    word += words_for(bytes);
  }
}

}  // namespace lbrsim::isa::translator
