#include "models/core/leg_timer.hpp"

#include "isa/translator/translator.hpp"
#include "models/core/generated/timing_writer.hpp"

namespace lbrsim::core {
namespace {

using isa::translator::Translator;

static_assert(bit(Stamp::kFractionBits) == kCycle);

std::span<isa::Block* const> blocks_of(LegId id, const Translator& translator) {
  const std::span<isa::Block* const> all = translator.unit_of(id).blocks;
  std::size_t count = 0;
  for (unsigned left = translator.legs()[id.number()].instructions; left != 0; ++count) {
    left -= all[count]->size;
  }
  return all.first(count);
}

u64 most_cycles(std::span<isa::Block* const> blocks, const Pipeline& pipeline) {
  u64 cycles = 0;
  for (isa::Block* block : blocks) cycles += pipeline.most_cycles(*block);
  return cycles;
}

}  // namespace

LegTimer::LegTimer(Pipeline& pipeline, u64 hot_runs) : pipeline_(pipeline), hot_runs_(hot_runs) {}

LegTimer::~LegTimer() = default;

// Stamps count from the epoch, so the run must also end before that moves.
void LegTimer::begin_run(const Translator& translator, BranchPredictor& predictor, u64 end) {
  pipeline_.tidy_if_due();
  translator_ = &translator;
  predictor_ = &predictor;
  end_ = std::min(end, pipeline_.epoch_ + cycles_in(Pipeline::kLatestTime));
  end_time_ = ticks_of(end_ - pipeline_.epoch_);
  latest_ = pipeline_.now();
  timed_legs_ = bounded_legs_ = timed_beyond_ = 0;
  next_uses_ = translator.top_of_uses();
  next_stamp_ = stamps_.data();
  surprises_.clear();
}

bool LegTimer::admits(std::span<const LegId> ids, const isa::translator::Unit& unit) {
  learn_of_new_legs();
  const u64 cycles = most_cycles(unit.blocks, pipeline_);
  bool are_bounded = true;
  for (; are_bounded && bounded_legs_ < ids.size() && latest_ < end_; ++bounded_legs_) {
    const u64 cost = code_of_leg_[ids[bounded_legs_].number()].cost;
    are_bounded = cost != Cost::kUnknown;
    latest_ += cost >> Cost::kCyclesAt;
  }
  if (!are_bounded || latest_ + cycles >= end_) catch_up(ids);
  return latest_ + cycles < end_;
}

void LegTimer::catch_up(std::span<const LegId> ids) {
  const std::size_t first = timed_legs_;
  if (first == ids.size() || timed_beyond_ != 0) return;
  learn_of_new_legs();
  const std::size_t met = surprises_.size();
  predict(ids.subspan(first), surprises_);
  for (Surprise& surprise : std::span(surprises_).subspan(met)) {
    surprise.leg += first;
    surprise.branch += branch_count();
  }
  surprises_.push_back({.branch = kMostInRun});  // It is never met.
  next_surprise_ = &surprises_[met];
  surprise_ends_at_ = stamps_.data() + next_surprise_->branch + 1;

  while (timed_legs_ < ids.size()) {
    const std::size_t count = time_by_code(ids.subspan(timed_legs_));
    timed_legs_ += count;
    if (count != 0) continue;
    prefetch_parts(ids.subspan(timed_legs_));
    if (!time_by_blocks(ids[timed_legs_])) break;
    ++timed_legs_;
  }
  surprises_.pop_back();
  pipeline_.top_down_.front_end += std::exchange(front_end_wait_, 0);
  bounded_legs_ = timed_legs_;
  latest_ = pipeline_.now();
  if (timed_beyond_ == 0) return;

  while (!surprises_.empty() && surprises_.back().leg >= timed_legs_) surprises_.pop_back();
  predictor_->take_back_legs();
  repeated_surprises_.clear();
  predict(ids.first(timed_legs_).subspan(first), repeated_surprises_);
}

void LegTimer::describe(Legs& legs, u64 ahead) const {
  legs.pace = {.cycle = ahead + pipeline_.epoch_, .step = 0};
  legs.stamps = stamps_.data();
  legs.surprises = surprises_;
}

void LegTimer::learn_of_new_legs() {
  if (writer_ == nullptr) writer_ = std::make_unique<TimingWriter>(pipeline_);
  if (std::exchange(edition_, translator_->edition()) != translator_->edition() ||
      writer_->is_full()) {
    writer_->clear();
    code_of_leg_.clear();
    runs_of_leg_.clear();
    written_.clear();
  }
  if (code_of_leg_.size() == translator_->legs().size()) return;
  code_of_leg_.resize(translator_->legs().size());
  runs_of_leg_.resize(translator_->legs().size());
}

void LegTimer::predict(std::span<const LegId> ids, std::vector<Surprise>& surprises) {
  predictor_->resolve_legs({.ids = ids, .known = translator_->legs(), .edition = edition_},
                           surprises);
}

// Takes as many as have code, surely end in time, and leave the queues no need to be rewound. The
// code itself checks the time, so the list need only not be far too long.
std::size_t LegTimer::time_by_code(std::span<const LegId> ids) {
  constexpr u64 kBoundOverUsualTime = 128;
  const Code* const code_of_leg = code_of_leg_.data();
  const u64 cycles = std::min(end_ - pipeline_.now() - 1, Cost::kMostCycles);
  if (code_of_leg[ids.front().number()].cost >> Cost::kCyclesAt > cycles) return 0;
  pipeline_.tidy_if_due();
  const u64 room = Cost::of(std::min(kBoundOverUsualTime * cycles, Cost::kMostCycles),
                            pipeline_.segments_until_tidying_ + Pipeline::kMostSegmentsInBlock,
                            Cost::kMostRenameTime);
  u64 left = room;
  Listed* listed = codes_.data();
  for (const LegId id : ids) {
    const Code& code = id.in(code_of_leg);
    if (((left - code.cost) & Cost::kSigns) != 0) break;
    left -= code.cost;
    *listed++ = code;
  }
  listed->start = writer_->way_out();
  next_code_ = codes_.data();
  writer_->run();
  const std::size_t count = next_code_ - codes_.data();
  for (const LegId id : ids.first(listed - codes_.data()).subspan(count)) {
    left += code_of_leg[id.number()].cost;
  }
  pipeline_.top_down_.retiring += (room - left) & Cost::kMostRenameTime;
  pipeline_.segments_until_tidying_ -= static_cast<u16>((room - left) >> Cost::kSegmentsAt);
  if (pipeline_.now() >= end_) {
    refuse_overrun(*translator_->unit_of(ids.front()).blocks.front(), pipeline_.now() + 1 - end_);
  }
  return count;
}

// Legs go by blocks in rows, near the end of a window, and their parts have by then left the host's
// caches. Each step of the way to them is fetched a leg before the next.
void LegTimer::prefetch_parts(std::span<const LegId> ids) const {
  if (ids.size() < 4) return;
  fetch_into_host_cache(&translator_->unit_of(ids[3]).blocks);
  fetch_into_host_cache(&translator_->unit_of(ids[3]).uses);
  fetch_into_host_cache(&translator_->legs()[ids[3].number()]);
  fetch_into_host_cache(translator_->unit_of(ids[2]).blocks.data());
  fetch_into_host_cache(translator_->unit_of(ids[2]).uses.data());
  const std::span<isa::Block* const> blocks = translator_->unit_of(ids[1]).blocks;
  for (std::size_t block = 0; block < 3; ++block) {
    fetch_into_host_cache(blocks[std::min(block, blocks.size() - 1)]);
  }
}

// Returns false if time runs out.
bool LegTimer::time_by_blocks(LegId id) {
  const std::span<isa::Block* const> blocks = blocks_of(id, *translator_);
  const std::span layout(translator_->unit_of(id).uses);
  for (const isa::Block* block : blocks) {
    if (block->notes != nullptr) timing_of(*block).prefetch();
  }
  unsigned done = 0;
  for (isa::Block* const& block : blocks) {
    read_uses(next_uses_, layout.subspan(done, block->size), block_uses_.data());
    const bool fits = pipeline_.now() + pipeline_.most_cycles(*block) < end_;
    pipeline_.fetch(*block);
    unsigned position = block->size;
    if (fits) {
      pipeline_.run(*block, block_uses_.data());
    } else {
      position = pipeline_.run_until(*block, block_uses_.data(), end_);
    }
    done += position;
    if (position == block->size && block->branch != BranchKind::none) {
      next_stamp_++->bits = pipeline_.retired_;
      if (id.taken() != BranchKind::none && &block == &blocks.back()) pipeline_.take_branch();
      if (next_stamp_ == surprise_ends_at_) meet_surprise();
    }
    if (pipeline_.now() >= end_) {
      if (fits) refuse_overrun(*block, pipeline_.now() + 1 - end_);
      timed_beyond_ = done;
      return false;
    }
  }
  next_uses_ -= words_of(layout, done);
  u32& runs = runs_of_leg_[id.number()];
  if (runs < hot_runs_ && ++runs == hot_runs_ && !writer_->is_full()) write_code(id, blocks);
  return true;
}

void LegTimer::write_code(LegId id, std::span<isa::Block* const> blocks) {
  const isa::translator::Unit& unit = translator_->unit_of(id);
  const bool ends_taken = id.taken() != BranchKind::none;
  const u64 cycles = most_cycles(blocks, pipeline_);
  u64 segments = 0, rename_time = 0;
  for (const isa::Block* block : blocks) {
    for (const Segment& segment : timing_of(*block).segments()) {
      ++segments;
      rename_time += segment.rename_time;
    }
  }
  if (cycles > Cost::kMostCycles || segments > Pipeline::kMostSegmentsInBlock ||
      rename_time > Cost::kMostRenameTime) {
    return;
  }

  // The legs of an indirect branch differ only in their targets.
  Code& code = written_[{unit.number, blocks.size(), ends_taken}];
  if (code.start == nullptr) {
    code = {{writer_->write_leg(blocks, unit.uses, ends_taken, cycles),
             timing_of(*blocks.front()).start().segment},
            Cost::of(cycles, segments, rename_time)};
  }
  code_of_leg_[id.number()] = code;
}

void LegTimer::meet_surprise() {
  const Prediction prediction = next_surprise_++->prediction;
  if (prediction == Prediction::wrong) next_stamp_[-1].bits |= Stamp::kMispredicted;
  pipeline_.redirect(prediction);
  surprise_ends_at_ = stamps_.data() + next_surprise_->branch + 1;
}

}  // namespace lbrsim::core
