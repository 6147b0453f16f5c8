#include "app/truth/private_lbr.hpp"

#include <algorithm>

#include "common/lbr_design.hpp"

namespace lbrsim::truth {

void PrivateLbr::push(u64 from, u64 to) {
  entries_.emplace_back().call = {from, to};
  // Calls that never return would pile up, far below what any LBR holds.
  if (entries_.size() == 4 * std::size_t{kMaxLbrDepth}) {
    entries_.erase(entries_.begin(), entries_.end() - kMaxLbrDepth);
    most_buried_ = kMaxLbrDepth;
  }
}

void PrivateLbr::pop() {
  if (entries_.empty()) return;
  const u32 buried = entries_.back().buried;
  entries_.pop_back();
  most_buried_ = std::max(most_buried_, buried);
  if (!entries_.empty()) entries_.back().buried = std::max(entries_.back().buried, buried + 1);
}

bool PrivateLbr::read(u32 depth, std::vector<Call>& calls) const {
  calls.clear();
  u32 buried = 0;
  for (auto entry = entries_.rbegin(); entry != entries_.rend(); ++entry, ++buried) {
    buried = std::max(buried, entry->buried);
    if (buried >= depth) return true;
    calls.push_back(entry->call);
  }
  return most_buried_ >= depth;
}

}  // namespace lbrsim::truth
