#include "models/core/segments.hpp"

#include "models/core/queue.hpp"

namespace lbrsim::core {
namespace {

// A formula's terms are the start, then the input registers, then the accesses that have a column.
constexpr unsigned kFirstInputTerm = 1;
constexpr unsigned kFirstAccessTerm = kFirstInputTerm + kMostInputs;
constexpr unsigned kTerms = 3 * kLanes;
constexpr Ticks kLongestTime = 0xFFFF;

// A store is translated before a load can be matched with it.
constexpr Ticks kStoreAddressLatency = 2 * kCycle;

// A time as the latest of the terms, each plus its delay.
class Formula {
 public:
  Formula() { delays_.fill(in_all_lanes(kUnrelated)); }

  static Formula of_term(unsigned term) {
    Formula formula;
    formula.delays_[term / kLanes][term % kLanes] = 0;
    return formula;
  }

  static Formula after_start(Ticks delay) { return of_term(0) + delay; }

  Ticks delay_after(unsigned term) const {
    const Ticks delay = delays_[term / kLanes][term % kLanes];
    return delay < 0 ? kUnrelated : delay;
  }

  Formula operator+(Ticks delay) const {
    Formula sum = *this;
    for (Times& delays : sum.delays_) delays += delay;
    return sum;
  }

  void wait_for(const Formula& other) {
    for (unsigned part = 0; part < delays_.size(); ++part) {
      delays_[part] = later(delays_[part], other.delays_[part]);
    }
  }

 private:
  std::array<Times, kTerms / kLanes> delays_;
};

class SegmentBuilder {
 public:
  SegmentBuilder(const Config& config, const PortGroups& groups, Segments& all)
      : config_(config), groups_(groups), all_(all), in_order_(config.model == Model::in_order) {
    segment_.inputs.fill(kAlwaysReady);
    segment_.lane_of.fill(-1);
  }

  bool has_room_for(const MicroOps& ops) const {
    const Values inputs = read_ | ((ops.address | ops.sources) & ~written_);
    return !segment_.ends_with_fence &&
           segment_.lane_count < (in_order_ ? kInOrderLane : kRetireLane) &&
           slots_ + ops.slots <= std::min(Queue::kMostAtOnce, config_.reorder_buffer) &&
           segment_.loads + (ops.load_bytes != 0 ? 1U : 0) <= config_.load_queue &&
           segment_.stores + (ops.store_bytes != 0 ? 1U : 0) <= config_.store_queue &&
           std::popcount(inputs) <= static_cast<int>(kMostInputs) &&
           access_terms_ + 2 <= kTerms - kFirstAccessTerm &&
           longest_port_work() + ops.divider_time <= kLongestTime;
  }

  void add(const MicroOps& ops) {
    const Ticks renamed = ticks_for(slots_, config_.width);
    const Ticks retired_before = ticks_for(slots_, config_.retire_width);
    slots_ += ops.slots;
    const Formula address = time_of(ops.address);
    Formula time = time_of(ops.sources & ~ops.late_sources);
    const Formula late = time_of(ops.late_sources);
    gate_.wait_for(Formula::after_start(renamed));
    if (in_order_) {
      gate_.wait_for(address);
      gate_.wait_for(time);
    }
    if (ops.load_bytes != 0) time.wait_for(load(ops, address));
    if (ops.work_uops != 0) time = work(ops, time);
    time.wait_for(late + (ops.latency - kCycle));
    if (ops.store_bytes != 0) time.wait_for(store(ops, address + kStoreAddressLatency));
    time.wait_for(gate_);
    gate_ = gate_ + (ticks_for(slots_, config_.width) - renamed);

    const Step step{
        .position = static_cast<u8>(ops.last_position()),
        .stores = ops.store_bytes != 0,
        .renamed = static_cast<u16>(renamed),
        .retires = static_cast<u16>(ticks_for(slots_, config_.retire_width) - retired_before),
        .latency = static_cast<u16>(
            cycles_in(ops.latency + (ops.load_bytes != 0 ? ops.load_latency : 0)))};
    all_.steps.push_back(step);
    lanes_[kRetireLane] = lanes_[kRetireLane] + step.retires;
    lanes_[kRetireLane].wait_for(time + (step.stores ? kCycle : 0));
    lanes_[segment_.lane_count] = time;
    for_each_value(ops.results, [&](u8 value) {
      segment_.lane_of[value] = static_cast<i8>(segment_.lane_count);
    });
    written_ |= ops.results;
    segment_.guesses += ops.is_guess ? 1 : 0;
    segment_.ends_with_fence = ops.is_fence;
    ++segment_.lane_count;
  }

  void finish(std::span<const MicroOps> run, bool is_last) {
    if (!segment_.has_rare_ports) std::fill(work_.begin() + 1, work_.end(), Times{});
    for (Times& work : work_) work = work < kLongestTime ? work : kLongestTime;
    for (unsigned group = 0; group < kLanes; ++group) {
      segment_.port_work[group] = static_cast<u16>(work_[0][group]);
    }
    segment_.port_time = longest_port_work();
    segment_.rename_time = ticks_for(slots_, config_.width);
    segment_.retire_time = ticks_for(slots_, config_.retire_width);
    segment_.delivery_time = cached_delivery_of(run, config_);
    segment_.cached_rename_time = std::max(segment_.delivery_time, segment_.rename_time);
    segment_.passages = passages_of(run, config_.decoders);
    segment_.slots =
        static_cast<u8>(std::min({slots_, Queue::kMostAtOnce, config_.reorder_buffer}));
    segment_.has_rare_work =
        segment_.has_rare_ports || segment_.input_count > kUsualInputs || segment_.guesses != 0;
    segment_.has_rare_results = written_ >> kUsualValues != 0;
    segment_.queued = static_cast<u8>(std::min(slots_, kLanes));
    segment_.holds_rename = in_order_ || segment_.ends_with_fence;
    segment_.ends_with_branch = run.back().is_branch;
    segment_.is_last = is_last;

    // Nothing of the segment outlasts its retirement, on which the bound on a block's cycles rests.
    lanes_[kRetireLane].wait_for(gate_);
    lanes_[kRetireLane].wait_for(Formula::after_start(segment_.port_time));
    if (in_order_) lanes_[kInOrderLane] = gate_;
    write_columns();
    all_.segments.push_back(segment_);
  }

 private:
  Ticks longest_port_work() const {
    return latest(later(later(work_[0], work_[1]), later(work_[2], work_[3])));
  }

  Formula time_of(Values values) {
    Formula time;
    for_each_value(values & written_,
                   [&](u8 value) { time.wait_for(lanes_[segment_.lane_of[value]]); });
    for_each_value(values & ~written_, [&](u8 value) {
      const auto input = std::ranges::find(segment_.inputs, value) - segment_.inputs.begin();
      if (input == kMostInputs) segment_.inputs[segment_.input_count++] = value;
      time.wait_for(Formula::of_term(kFirstInputTerm +
                                     (input == kMostInputs ? segment_.input_count - 1 : input)));
    });
    read_ |= values & ~written_;
    return time;
  }

  // When the first of `count` micro-ops can issue, for all that rename and the ports care.
  Formula issue(Unit unit, unsigned count = 1) {
    const unsigned group = groups_.group_of(unit);
    Formula time = Formula::after_start(work_[group / kLanes][group % kLanes] / kCycle * kCycle);
    time.wait_for(gate_);
    for (unsigned vector = 0; vector < kGroupVectors; ++vector) {
      work_[vector] += groups_.work_of(unit)[vector] * static_cast<Ticks>(count);
    }
    segment_.has_rare_ports |= group >= kLanes;
    return time;
  }

  Access& note_access(Access::Kind kind, const MicroOps& ops, u8 bytes) {
    ++segment_.access_count;
    return all_.accesses.emplace_back(
        Access{kind, ops.position, bytes, segment_.lane_count, {kAlwaysReady, kAlwaysReady}});
  }

  Formula next_access_term() { return Formula::of_term(kFirstAccessTerm + access_terms_++); }

  Formula load(const MicroOps& ops, Formula address) {
    Access& access = note_access(Access::Kind::load, ops, ops.load_bytes);
    for_each_value(ops.address, [&](u8 value) {
      const i8 lane = segment_.lane_of[value];
      access.address = {access.address[1], static_cast<u8>(lane < 0 ? value : kValueCount + lane)};
    });
    ++segment_.loads;
    address = address + ops.load_conflict_delay;
    address.wait_for(issue(ops.load_unit));

    Formula data = address + ops.load_latency;
    data.wait_for(next_access_term() + ops.forwarding_delay);
    return data;
  }

  Formula work(const MicroOps& ops, const Formula& operands) {
    Formula time = operands + ops.conflict_delay;
    time.wait_for(issue(ops.unit));
    if (ops.work_uops > 1) issue(ops.more_unit, ops.work_uops - 1);
    if (ops.divider_time != 0) {
      Times& with_divider = work_[kDividerGroup / kLanes];
      time.wait_for(Formula::after_start(with_divider[kDividerGroup % kLanes]));
      with_divider[kDividerGroup % kLanes] += ops.divider_time;
      segment_.has_rare_ports = true;
    }
    time = time + ops.latency;
    if (ops.divides_integers()) {
      note_access(Access::Kind::division, ops, 0);
      time.wait_for(next_access_term());
    }
    return time;
  }

  Formula store(const MicroOps& ops, Formula address) {
    note_access(Access::Kind::store, ops, ops.store_bytes);
    ++segment_.stores;
    address.wait_for(issue(ops.store_address_unit));
    address.wait_for(issue(ops.store_data_unit));
    return address;
  }

  Times column_of(unsigned term) const {
    Times column;
    for (unsigned lane = 0; lane < kLanes; ++lane) column[lane] = lanes_[lane].delay_after(term);
    return column;
  }

  void write_columns() {
    segment_.after_start = column_of(0);
    for (unsigned input = 0; input < kUsualInputs; ++input) {
      segment_.after_input[input] = column_of(kFirstInputTerm + input);
    }
    for (unsigned input = kUsualInputs; input < segment_.input_count; ++input) {
      all_.columns.push_back(column_of(kFirstInputTerm + input));
    }
    if (segment_.has_rare_ports) {
      all_.columns.insert(all_.columns.end(), work_.begin() + 1, work_.end());
    }
    for (unsigned term = 0; term < access_terms_; ++term) {
      all_.columns.push_back(column_of(kFirstAccessTerm + term));
    }
  }

  const Config& config_;
  const PortGroups& groups_;
  Segments& all_;
  const bool in_order_;
  Segment segment_{};
  std::array<Formula, kLanes> lanes_;
  Formula gate_;  // When the next micro-op is renamed, or on an in-order core issued.
  PortWork work_{};
  Values read_ = 0;
  Values written_ = 0;
  unsigned slots_ = 0;
  unsigned access_terms_ = 0;
};

}  // namespace

Segments segments_of(std::span<const MicroOps> block, const Config& config,
                     const PortGroups& ports) {
  Segments all;
  all.steps.reserve(block.size());
  all.accesses.reserve(block.size());
  all.columns.reserve(block.size());
  while (!block.empty()) {
    SegmentBuilder builder(config, ports, all);
    std::size_t count = 0;
    do {
      builder.add(block[count++]);
    } while (count < block.size() && builder.has_room_for(block[count]));
    builder.finish(block.first(count), count == block.size());
    block = block.subspan(count);
  }
  return all;
}

}  // namespace lbrsim::core
