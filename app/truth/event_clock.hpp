// A PMU event, counted from the stream of branches alone.
#pragma once

#include <span>

#include "common/legs.hpp"
#include "perf/request.hpp"

namespace lbrsim::truth {

struct CountedEvent {
  Event event;
  bool user;
  bool kernel;

  static CountedEvent of(const perf::SamplingRequest& request) {
    return {request.event, request.count_user, request.count_kernel};
  }

  bool operator==(const CountedEvent&) const = default;
};

class EventClock {
 public:
  explicit EventClock(CountedEvent event) : event_(event) {}

  // Counts up to the last of the branches, and gives for each the count just before it retired.
  // So an overflow at the nth event finds a branch in the LBR if the branch's count is below n.
  void advance(std::span<const RetiredBranch> branches, bool counting, u64* before);
  void advance(const Legs& legs, bool counting);

  const CountedEvent& event() const { return event_; }
  u64 now() const { return now_; }

 private:
  CountedEvent event_;
  u64 now_ = 0;
  u64 cycle_ = 0;  // These two are those of the last branch.
  u64 instructions_ = 0;
};

}  // namespace lbrsim::truth
