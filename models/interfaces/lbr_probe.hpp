#pragma once

#include <sysc/communication/sc_interface.h>

#include "common/branch.hpp"

namespace lbrsim {

// Where an LBR entry came from. No hardware keeps this, and no MSR shows it.
struct EntryOrigin {
  u64 from = 0;  // Plain addresses; 0 in an empty entry.
  u64 to = 0;
  u64 cycle = 0;         // When the branch retired, or when software wrote the entry.
  u64 instructions = 0;  // As in RetiredBranch; 0 if software wrote the entry.
};

// A window into the LBR for the analysis. Nothing that the driver does may depend on it.
class LbrProbe : public virtual sc_core::sc_interface {
 public:
  // Software read this entry's FROM register.
  virtual void entry_read(const EntryOrigin& origin) = 0;

  // The hardware made this many entries from a batch, before the analysis sees that batch.
  virtual void entries_recorded(u64 count) = 0;
};

}  // namespace lbrsim
