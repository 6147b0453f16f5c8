#pragma once

#include <sysc/communication/sc_interface.h>

#include "models/interfaces/entry_origin.hpp"

namespace lbrsim {

// A window into the LBR for the analysis. Nothing that the driver does may depend on it.
class LbrProbe : public virtual sc_core::sc_interface {
 public:
  // A PEBS record was made at `cycle`, and stalled the core. Its entries are read next.
  virtual void record_made(u64 /*cycle*/, u64 /*stall_cycles*/) {}

  // This entry was read for software, by whichever means.
  virtual void entry_read(const EntryOrigin& origin) = 0;

  // The hardware made this many entries from a batch, before the analysis sees that batch.
  virtual void entries_recorded(u64 count) = 0;

  // Software has set the entries or looked at TOS, as it does to begin a task's history.
  virtual void history_marked() {}
};

}  // namespace lbrsim
