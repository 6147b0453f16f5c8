// What timed code pushes on the host's stack as it runs: the host address of each access, for the
// pipeline, and what each store overwrites, so that it can be undone.
#pragma once

#include <span>
#include <vector>

#include "isa/memory_use.hpp"

namespace lbrsim::isa::translator {

struct Step;

// An instruction's words, counted from the first that its unit pushes. The overwritten bytes come
// first, and then the store's address with their number in its top byte. As in MemoryUse, a
// Division takes the place of a store.
struct UseWords {
  static constexpr unsigned kSizeByte = 7;
  static constexpr unsigned kMost = 6;  // A vector that is overwritten, and two addresses.

  u16 load;  // These two are `end` if it has no such access.
  u16 store;
  u16 end;
};

std::vector<UseWords> lay_out_uses(std::span<const Step> steps);

// The words that a unit has pushed by the time that so many of its instructions have run.
inline unsigned words_of(std::span<const UseWords> layout, unsigned instructions) {
  return instructions == 0 ? 0 : layout[instructions - 1].end;
}

// `top` is where the stack was as the unit began.
void read_uses(const u64* top, std::span<const UseWords> layout, MemoryUse* uses);

// For an instruction that the interpreter has run, which cannot be undone. Returns the new stack.
u64* push_use(u64* stack, std::span<const UseWords> layout, unsigned index, const MemoryUse& use);

// `trail` has the newest word first.
void undo_stores(std::span<const u64> trail);

}  // namespace lbrsim::isa::translator
