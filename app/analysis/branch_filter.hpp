#pragma once

#include "app/analysis/path_counts.hpp"
#include "models/kernel/driver_abi.hpp"

namespace lbrsim::analysis {

// What a request asks for, by the meaning of perf's filter names. It shares nothing with the driver
// or the filter hardware, whose mistakes it is there to show.
class BranchFilter {
 public:
  explicit BranchFilter(const kernel::SamplingRequest& request);

  bool wants(const Path& path) const;

  bool user() const { return has(kernel::branch_filter::kUser); }
  bool kernel() const { return has(kernel::branch_filter::kKernel); }
  bool call_stack() const { return has(kernel::branch_filter::kCallStack); }
  // Then the code between two entries ran straight through.
  bool every_kind() const { return has(kernel::branch_filter::kAny); }

  // As perf_event_attr::branch_sample_type, with the rings that it inherits from the event.
  u64 bits() const { return bits_; }

 private:
  bool has(u64 names) const { return (bits_ & names) != 0; }

  u64 bits_;
};

}  // namespace lbrsim::analysis
