// The recent branches, for all shadows that would record the same ones. A history serves every
// depth, as a shallower LBR holds the newest of its entries.
#pragma once

#include <unordered_map>

#include "app/shadow/design.hpp"
#include "models/lbr/record_stack.hpp"

namespace lbrsim::shadow {

// The entries that the PMI handler left in one repetition's LBR, on its way out.
struct HandlerEntries {
  struct Visit {
    u64 after;  // So many of the program's entries.
    u32 entries;
  };

  std::vector<Visit> visits;  // The latest last.
  u64 in_slice = 0;
  u64 samples_in_slice = 0;
  u64 emptied_after = 0;  // So many entries, in a design that starts each sample afresh.
};

class Buffer {
 public:
  struct Ring {
    lbr::RecordStack stack;
    u64 made = 0;
    u64 restored = 0;  // Of those, the ones that the driver has written back.
    // By the address of a shadow's repetition.
    std::unordered_map<const void*, HandlerEntries> handler_entries;
  };

  explicit Buffer(const Design& design);
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;

  // Before the first branch. Returns false if that design needs another buffer.
  bool serve(const Design& design);

  // Takes in the batch's branches up to `position`. The next batch begins after its end.
  void catch_up(std::span<const RetiredBranch> batch, std::size_t position);
  void end_batch(std::span<const RetiredBranch> batch);

  void switch_to(u32 tid, bool sampled, bool restores);
  void forget_thread(u32 tid) { threads_.erase(tid); }

  // These are about the current thread.
  Ring& ring() { return *ring_; }
  u64 made_by_thread() const { return thread_->made; }
  u64 made_in_slice() const { return made_in_slice_; }
  u64 slice() const { return slice_; }
  u32 entries_in_use(u32 depth);

 private:
  struct Thread {
    u64 made = 0;
    std::optional<Ring> ring;
  };

  static truth::Retention retention_for(const Design& design);
  static LbrOptions options_for(const Design& design);

  lbr::Filter filter_;
  truth::Retention retention_;
  LbrOptions options_;
  Ring shared_;
  std::unordered_map<u32, Thread> threads_;
  Thread* thread_;
  Ring* ring_ = &shared_;
  bool recording_ = false;
  std::size_t position_ = 0;
  u64 made_in_slice_ = 0;
  u64 slice_ = 0;
};

}  // namespace lbrsim::shadow
