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

}  // namespace

LegTimer::LegTimer(Pipeline& pipeline, u64 hot_runs) : pipeline_(pipeline), hot_runs_(hot_runs) {}

LegTimer::~LegTimer() = default;

// Stamps count from the epoch, so that must stay where it is.
u64 LegTimer::begin_batch() {
  pipeline_.tidy_if_due();
  leg_count_ = 0;
  next_stamp_ = stamps_.data();
  surprises_.clear();
  surprises_met_ = 0;
  return pipeline_.epoch_ + cycles_in(Pipeline::kLatestTime);
}

u64 LegTimer::add(const Legs& legs, const isa::MemoryUse* uses, const Translator& translator,
                  BranchPredictor& predictor) {
  if (legs.ids.empty()) return 0;
  if (writer_ == nullptr) writer_ = std::make_unique<TimingWriter>(pipeline_);
  if (std::exchange(edition_, legs.edition) != legs.edition || writer_->is_full()) forget_code();
  if (code_of_leg_.size() < legs.known.size()) {
    code_of_leg_.resize(legs.known.size(), writer_->way_out());
    runs_of_leg_.resize(legs.known.size());
  }

  const u8** end = codes_.data();
  LegId* kept = &ids_[leg_count_];
  const u8* const* const code_of_leg = code_of_leg_.data();
  for (const LegId id : legs.ids) {
    *kept++ = id;
    *end++ = code_of_leg[id.number()];
  }
  *end = writer_->way_out();

  predictor.resolve_legs(legs, surprises_);
  u64 mispredicted = 0;
  for (Surprise& surprise : std::span(surprises_).subspan(surprises_met_)) {
    surprise.leg += leg_count_;
    surprise.branch += branch_count();
    mispredicted += surprise.prediction == Prediction::wrong ? 1 : 0;
  }
  leg_count_ += legs.ids.size();
  await_surprise();

  next_use_ = uses;
  for (next_code_ = codes_.data(); next_code_ != end;) {
    if (*next_code_ == writer_->way_out()) {
      time_without_code(legs.ids[next_code_++ - codes_.data()], translator);
    } else {
      // Its code also leaves when the queues must be rewound.
      pipeline_.tidy_if_due();
      writer_->run();
    }
  }
  pipeline_.top_down_.front_end += std::exchange(front_end_wait_, 0);
  return mispredicted;
}

void LegTimer::describe_batch(Legs& legs, u64 ahead) const {
  legs.ids = std::span(ids_).first(leg_count_);
  legs.branches = branch_count();
  legs.pace = {.cycle = ahead + pipeline_.epoch_, .step = 0};
  legs.stamps = stamps_.data();
  legs.surprises = surprises_;
}

void LegTimer::forget_code() {
  writer_->clear();
  code_of_leg_.clear();
  runs_of_leg_.clear();
  written_.clear();
}

void LegTimer::time_without_code(LegId id, const Translator& translator) {
  const std::span<isa::Block* const> blocks = blocks_of(id, translator);
  const bool ends_taken = id.taken() != BranchKind::none;
  for (isa::Block* const& block : blocks) {
    pipeline_.fetch(*block);
    pipeline_.run(*block, std::exchange(next_use_, next_use_ + block->size));
    if (block->branch == BranchKind::none) continue;
    next_stamp_++->bits = pipeline_.retired_;
    if (ends_taken && &block == &blocks.back()) pipeline_.take_branch();
    if (next_stamp_ == surprise_ends_at_) meet_surprise();
  }
  u32& runs = runs_of_leg_[id.number()];
  if (runs < hot_runs_ && ++runs == hot_runs_ && !writer_->is_full()) {
    // The legs of an indirect branch differ only in their targets.
    const u8*& code = written_[{translator.unit_of(id).number, blocks.size(), ends_taken}];
    if (code == nullptr) code = writer_->write_leg(blocks, ends_taken);
    code_of_leg_[id.number()] = code;
  }
}

void LegTimer::meet_surprise() {
  const Prediction prediction = surprises_[surprises_met_++].prediction;
  if (prediction == Prediction::wrong) next_stamp_[-1].bits |= Stamp::kMispredicted;
  pipeline_.redirect(prediction);
  await_surprise();
}

void LegTimer::await_surprise() {
  surprise_ends_at_ = surprises_met_ < surprises_.size()
                          ? stamps_.data() + surprises_[surprises_met_].branch + 1
                          : nullptr;
}

}  // namespace lbrsim::core
