// What an LBR in call-stack mode would hold if it served one thread alone, at every depth at once.
#pragma once

#include <vector>

#include "app/truth/frame.hpp"

namespace lbrsim::truth {

class PrivateLbr {
 public:
  void push(u64 from, u64 to);
  void pop();

  // Gives the calls, innermost first, and returns whether an entry has ever been overwritten.
  bool read(u32 depth, std::vector<Call>& calls) const;

 private:
  struct Entry {
    Call call;
    // The most entries that have been on top of it, not counting those that still are. An LBR has
    // lost it if it has no more entries than that.
    u32 buried;
  };

  std::vector<Entry> entries_;
  u32 most_buried_ = 0;  // Of those that are gone.
};

}  // namespace lbrsim::truth
