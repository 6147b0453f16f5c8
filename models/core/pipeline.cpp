#include "models/core/pipeline.hpp"

#include <fmt/core.h>

#include <utility>

#include "common/error.hpp"

namespace lbrsim::core {
namespace {

u64 physical(const u8* host) { return isa::HostRegion::offset_of(reinterpret_cast<u64>(host)); }

Times widen(const std::array<u16, kLanes>& narrow) {
  return reinterpret_cast<Times>(
      _mm256_cvtepu16_epi32(_mm_loadu_si128(reinterpret_cast<const __m128i*>(narrow.data()))));
}

// Gives eight values the times of their lanes, but for those whose lane is negative.
void take_lanes(Ticks* values, const i8* lane_of, Times times) {
  const __m256i lanes =
      _mm256_cvtepi8_epi32(_mm_loadl_epi64(reinterpret_cast<const __m128i*>(lane_of)));
  const __m256 chosen = _mm256_permutevar8x32_ps(reinterpret_cast<__m256>(times), lanes);
  const __m256 old = reinterpret_cast<__m256>(load_lanes(values));
  store_lanes(values, reinterpret_cast<Times>(
                          _mm256_blendv_ps(chosen, old, reinterpret_cast<__m256>(lanes))));
}

}  // namespace

void refuse_overrun(const isa::Block& block, u64 cycles) {
  throw Error(fmt::format("internal error: the block at {:#x} took {} cycles more than its bound",
                          block.address, cycles));
}

Pipeline::Pipeline(const Config& config, const isa::Cpu& cpu, u64 hot_runs)
    : taken_retire_gap_(config.taken_branch_cycles != 0 ? kCycle : 0),
      reuse_delay_(ticks_of(config.schedule_stages)),
      long_wait_(ticks_for(config.scheduler, config.width)),
      time_to_fill_(ticks_for(config.reorder_buffer, config.width)),
      reorder_buffer_(config.reorder_buffer),
      scheduler_(std::max(config.scheduler, kLanes)),
      load_queue_(config.load_queue),
      store_queue_(config.store_queue),
      config_(config),
      level_(cpu.config().level),
      port_groups_(config),
      l3_(config.l3.kilobytes == 0
              ? nullptr
              : std::make_unique<Cache>(config.l3, nullptr, config.memory_latency)),
      l2_(config.l2, l3_.get(), config.memory_latency, config.prefetch_lines),
      shared_tlb_(config.tlb.shared, config.tlb.walk, nullptr),
      warming_(l2_, l3_.get(), config.prefetch_lines),
      front_end_(config, l2_, shared_tlb_),
      load_store_(config, l2_, shared_tlb_),
      legs_(*this, hot_runs) {}

// Rename needs the segment's micro-ops, and room in each queue by the time that it reaches the
// last.
[[gnu::always_inline]] inline Pipeline::Flight Pipeline::begin(Cursor& cursor) {
  const Segment& segment = *cursor.segment;
  const Queue::Taken slots = reorder_buffer_.take(segment.slots);
  const Queue::Taken loads = load_queue_.take(segment.loads);
  const Queue::Taken stores = store_queue_.take(segment.stores);
  // These times are the same in all lanes, where a maximum costs least and the columns need them.
  const Times room = later(later(spread(*slots.last_free), spread(scheduler_free_)),
                           later(spread(*loads.last_free), spread(*stores.last_free)));
  const Times unstalled = later(spread(renamed_), room - spread(segment.rename_time));
  const Times renamed = front_end_.deliver(segment, unstalled);
  top_down_.front_end += static_cast<u32>((renamed - unstalled)[0]);
  top_down_.retiring += static_cast<u32>(segment.rename_time);
  renamed_ = renamed[0] + segment.rename_time;

  Times backlog = ports_.add(0, widen(segment.port_work), renamed);
  Times times = segment.after_input[0] + times_[segment.inputs[0]];
#pragma GCC unroll kUsualInputs
  for (unsigned input = 1; input < kUsualInputs; ++input) {
    times = later(times, segment.after_input[input] + times_[segment.inputs[input]]);
  }
  if (segment.has_rare_work) [[unlikely]] {
    times = later(times, add_rare_work(cursor, renamed, backlog));
  }
  const Times issued = later(renamed, latest_in_all_lanes(backlog) - segment.port_time);
  return {later(times, segment.after_start + issued),
          renamed[0],
          issued[0],
          slots.first,
          loads.first,
          stores.first};
}

[[gnu::always_inline]] inline Times Pipeline::add_rare_work(Cursor& cursor, Times renamed,
                                                            Times& backlog) {
  const Segment& segment = *cursor.segment;
  Times times = in_all_lanes(kUnrelated);
  for (unsigned input = kUsualInputs; input < segment.input_count; ++input) {
    times = later(times, *cursor.column++ + times_[segment.inputs[input]]);
  }
  if (segment.has_rare_ports) {
    for (unsigned vector = 1; vector < kGroupVectors; ++vector) {
      backlog = later(backlog, ports_.add(vector, *cursor.column++, renamed));
    }
  }
  guessed_instructions_ += segment.guesses;
  return times;
}

// Accesses come in program order, so the lanes that one waits for are final.
[[gnu::always_inline]] inline void Pipeline::access(Cursor& cursor, const isa::MemoryUse* uses,
                                                    Flight& flight) {
  const Access& access = *cursor.access++;
  const isa::MemoryUse& use = uses[access.position];
  store_lanes(&lane_time(0), flight.times);
  Ticks time;
  if (access.kind == Access::Kind::load) [[likely]] {
    time = load_store_.load(physical(use.load), access.bytes, flight.issued, [&] {
      return std::max({flight.issued, times_[access.address[0]], times_[access.address[1]]});
    });
  } else if (access.kind == Access::Kind::store) [[likely]] {
    return load_store_.store(physical(use.store), access.bytes, lane_time(access.lane));
  } else {
    time = divide(use.division, lane_time(access.lane));
  }
  flight.times = later(flight.times, *cursor.column++ + time);
}

[[gnu::noinline]] Ticks Pipeline::divide(isa::Division division, Ticks least_end) {
  const Ticks longer = ticks_of(division_cycles(division, config_.divider));
  return longer == 0 ? least_end : std::max(least_end + longer, ports_.prolong_division(longer));
}

[[gnu::always_inline]] inline void Pipeline::free_entries(const Flight& flight, Times retired) {
  const Times freed = retired + reuse_delay_;
  reorder_buffer_.free<Queue::kMostAtOnce>(flight.slots, freed);
  load_queue_.free(flight.loads, freed);
  store_queue_.free(flight.stores, later(freed, in_all_lanes(load_store_.stores_have_lines())));
  --segments_until_tidying_;
}

[[gnu::always_inline]] inline void Pipeline::finish(const Segment& segment, const Flight& flight,
                                                    Ticks retire_time) {
  store_lanes(&lane_time(0), flight.times);
#pragma GCC unroll kLanes
  for (unsigned value = 0; value < kUsualValues; value += kLanes) {
    take_lanes(&times_[value], &segment.lane_of[value], flight.times);
  }
  if (segment.has_rare_results) [[unlikely]] {
    for (unsigned value = kUsualValues; value < kValueCount; value += kLanes) {
      take_lanes(&times_[value], &segment.lane_of[value], flight.times);
    }
  }
  const Times completed = spread(lane_time(kRetireLane));
  const Times retired = later(
      completed, in_all_lanes(std::max(retired_ + retire_time,
                                       next_branch_retires_ & -Ticks{segment.ends_with_branch})));
  retired_ = retired[0];
  if (segment.holds_rename) [[unlikely]] {
    renamed_ = segment.ends_with_fence ? retired_ : lane_time(kInOrderLane);
  }
  free_entries(flight, retired);

  // Only a micro-op that waits for longer than the scheduler takes to fill can help to fill it.
  // Rename notices a segment late, which lets the host overlap the two.
  scheduler_free_ = scheduler_.last_free();
  if (const Ticks late = flight.renamed + long_wait_; completed[0] > late) {
    const unsigned waiting =
        std::popcount(lanes_where(flight.times > late) & low_bits(kRetireLane));
    scheduler_.free(scheduler_.take(waiting).first, completed);
  }
  last_segment_ = &segment;
}

[[gnu::always_inline]] inline void Pipeline::run_segments(const isa::MemoryUse* uses) {
  Cursor cursor = block_->start();
  do {
    Flight flight = begin(cursor);
    for (unsigned left = cursor.segment->access_count; left > 0; --left) {
      access(cursor, uses, flight);
    }
    finish(*cursor.segment, flight, cursor.segment->retire_time);
  } while (!cursor.segment++->is_last);
}

void Pipeline::run(const isa::Block&, const isa::MemoryUse* uses) { run_segments(uses); }

// A fused pair is timed with its second half.
void Pipeline::run(const isa::Block& block, const isa::MemoryUse* uses, unsigned first,
                   unsigned last) {
  if (first == 0) begin_stepping(block);
  last_stages_.reset();
  while (stepping_.step != nullptr && stepping_.step->position < last) step<true>(uses);
}

unsigned Pipeline::run_until(const isa::Block& block, const isa::MemoryUse* uses, u64 cycle) {
  for (begin_stepping(block); stepping_.step != nullptr;) {
    const unsigned position = stepping_.step->position;
    do {
      step<false>(uses);
    } while (stepping_.step != nullptr && stepping_.step->position == position);
    if (now() >= cycle) return position + 1;
  }
  return block.size;
}

void Pipeline::begin_stepping(const isa::Block& block) {
  stepping_.cursor = timing_of(block).start();
  stepping_.step = timing_of(block).steps();
}

template <bool keeps_stages>
[[gnu::always_inline]] inline void Pipeline::step(const isa::MemoryUse* uses) {
  auto& [flight, cursor, next_step, accesses_end, retire_time_left, rename_time_left, lane] =
      stepping_;
  const Segment& segment = *cursor.segment;
  const Step& step = *next_step++;
  if (lane == 0) {
    flight = begin(cursor);
    accesses_end = cursor.access + segment.access_count;
    retire_time_left = segment.retire_time;
  }
  while (cursor.access != accesses_end && cursor.access->lane == lane) access(cursor, uses, flight);
  const Ticks time = flight.times[lane];
  const Ticks completed = time + (step.stores ? kCycle : 0);
  if (++lane < segment.lane_count) {
    retired_ = std::max(retired_ + step.retires, completed);
    retire_time_left -= step.retires;
    rename_time_left = segment.rename_time - next_step->renamed;
  } else {
    finish(segment, flight, retire_time_left);
    lane = 0;
    ++cursor.segment;
    if (segment.is_last) next_step = nullptr;
  }
  if (!keeps_stages) return;
  const Ticks renamed = std::min(flight.renamed + step.renamed, time);
  keep_stages(renamed, std::max(renamed, time - ticks_of(step.latency)), completed);
}

void Pipeline::keep_stages(Ticks renamed, Ticks issued, Ticks completed) {
  const u64 rename = epoch_ + cycles_in(renamed) - config_.schedule_stages;
  const u64 fetch = epoch_ + cycles_in(std::min(renamed, front_end_.time())) -
                    config_.schedule_stages - config_.frontend_stages;
  last_stages_ = {.fetch = fetch,
                  .decode = fetch + std::min(config_.decode_stages, config_.frontend_stages),
                  .rename = rename,
                  .issue = epoch_ + cycles_in(issued),
                  .complete = epoch_ + cycles_in(completed),
                  .retire = now()};
}

// The wrong path fills the ROB at most; from then until the redirect it is the back end that
// stalls.
void Pipeline::redirect(Prediction prediction) {
  if (prediction == Prediction::at_decode) {
    return front_end_.restart(front_end_.time() + ticks_of(config_.decode_stages));
  }
  const Ticks refill = refill_time();
  const Ticks resumes = std::max(renamed_, lane_time(last_segment_->lane_count - 1) + refill);
  top_down_.bad_speculation += std::min(resumes - renamed_, refill + time_to_fill_);
  front_end_.restart(renamed_ = resumes);
}

void Pipeline::drain_and_wait(u64 cycles) {
  abandon_segment();
  const Ticks start = std::max(retired_, renamed_);
  // All else is over long before the end of a very long wait.
  const u64 counted = std::min(cycles, cycles_in(kTimeKept));
  epoch_ += cycles - counted;
  retired_ = (start & -kCycle) + ticks_of(counted);
  keep_stages(renamed_, start, retired_);
  renamed_ = retired_;
  front_end_.resume(retired_);
}

void Pipeline::run_system(const isa::Block& block, u64 device_cycles) {
  wait_for_front_end();
  drain_and_wait(timing_of(block).serial_cycles + device_cycles);
}

// Whole lines stream through the cache, and their misses overlap.
void Pipeline::run_repeated(const isa::StringRun& run) {
  wait_for_front_end();
  const bool streams = run.store != nullptr;
  const u64 transfer = streams ? run.bytes / config_.string_bytes_per_cycle : run.iterations;
  const Ticks start = std::max(retired_, renamed_) & -kCycle;
  Ticks done = start + ticks_of(config_.costs.string_start + transfer);
  for (u64 offset = 0; offset < run.bytes; offset += kLineBytes) {
    if (run.load != nullptr) {
      done = std::max(done, load_store_.access(line_of(physical(run.load) + offset), start));
    }
    if (run.store != nullptr) load_store_.access(line_of(physical(run.store) + offset), start);
  }
  drain_and_wait(cycles_in(done - start));
}

void Pipeline::wait_for_front_end() {
  const Ticks wait = std::max(front_end_.time() - renamed_, 0);
  top_down_.front_end += wait;
  renamed_ += wait;
}

// An interrupt or a fault came within a segment. The rest of it was given time that it never used.
// Code that rewrote itself may by now have no segments to look at.
void Pipeline::abandon_segment() {
  if (stepping_.lane == 0) return;
  stepping_.lane = 0;
  free_entries(stepping_.flight, in_all_lanes(retired_));
  top_down_.retiring -= std::min<u64>(top_down_.retiring, stepping_.rename_time_left);
  renamed_ -= stepping_.rename_time_left;
  ports_.drop_work_after(retired_);
  front_end_.drop_work_after(retired_);
}

void Pipeline::tidy() {
  abandon_segment();
  const std::array queues{&reorder_buffer_, &scheduler_, &load_queue_, &store_queue_};
  for (Queue* queue : queues) queue->rewind();
  front_end_.rewind();
  segments_until_tidying_ = kSegmentsBetweenTidyings;
  if (retired_ < kLatestTime) return;

  const Ticks by = (retired_ - kTimeKept) & -kCycle;
  epoch_ += cycles_in(by);
  for (Ticks* time : {&renamed_, &retired_, &next_branch_retires_, &scheduler_free_}) {
    move_epoch(*time, by);
  }
  move_epoch(times_, by);
  for (Queue* queue : queues) queue->move_epoch(by);
  ports_.move_epoch(by);
  front_end_.move_epoch(by);
  load_store_.move_epoch(by);
  l2_.move_epoch(by);
  if (l3_ != nullptr) l3_->move_epoch(by);
}

void Pipeline::add_to(Statistics& statistics) const {
  statistics.guessed_instructions = guessed_instructions_;
  statistics.l2_misses = l2_.fills();
  statistics.l3_misses = l3_ != nullptr ? l3_->fills() : l2_.fills();
  statistics.page_walks = shared_tlb_.misses();
  front_end_.add_to(statistics);
  load_store_.add_to(statistics);
  statistics.top_down = top_down_;
  const u64 explained =
      counted_from_ + top_down_.retiring + top_down_.bad_speculation + top_down_.front_end;
  statistics.top_down.back_end = std::max(total_rename_time(), explained) - explained;
}

void Pipeline::reset_statistics() {
  guessed_instructions_ = 0;
  top_down_ = {};
  counted_from_ = total_rename_time();
  l2_.reset_statistics();
  if (l3_ != nullptr) l3_->reset_statistics();
  shared_tlb_.reset_statistics();
  front_end_.reset_statistics();
  load_store_.reset_statistics();
}

}  // namespace lbrsim::core
