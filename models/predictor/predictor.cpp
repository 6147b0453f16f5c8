#include "models/predictor/predictor.hpp"

#include <algorithm>

#include "models/predictor/counters.hpp"
#include "models/predictor/outlines.hpp"
#include "models/predictor/tage.hpp"
#include "models/predictor/targets.hpp"

namespace lbrsim::predictor {
namespace {

struct Oracle {
  Oracle(const Config&, Journal&) {}
};

template <typename DirectionPredictor>
class Unit final : public Predictor {
 public:
  Unit(const sc_core::sc_module_name& name, const Config& config)
      : Predictor(name),
        direction_(config, journal_),
        targets_(config, journal_),
        returns_(config, journal_),
        indirect_(config, journal_),
        zero_length_call_pushes_(config.zero_length_call_pushes) {}

  Prediction resolve(const RetiredBranch& branch) override {
    journal_.clear();
    const bool is_conditional = branch.kind == BranchKind::conditional;
    const Prediction of_direction = is_conditional && is_mispredicted(branch.from, branch.taken)
                                        ? Prediction::wrong
                                        : Prediction::correct;
    if (is_conditional && !branch.taken) return of_direction;
    return std::max(of_direction, resolve_target(branch));
  }

  // No two predictors share any state, so each takes all of its branches in a loop of its own.
  void resolve_legs(const Legs& legs, std::vector<Surprise>& surprises) override {
    journal_.clear();
    legs_.take(legs, targets_, journal_.keep(path_));
    wrong_targets_.clear();
    resolve_doubts(legs);
    resolve_returns(legs);
    if (wrong_targets_.size() > 1) std::ranges::sort(wrong_targets_, {}, &Surprise::branch);

    auto wrong_target = wrong_targets_.begin();
    for (const u32 conditional : wrong_directions()) {
      const Surprise wrong = legs_.wrong_direction(conditional);
      for (; wrong_target != wrong_targets_.end() && wrong_target->branch <= wrong.branch;
           ++wrong_target) {
        if (wrong_target->branch < wrong.branch) surprises.push_back(*wrong_target);
      }
      surprises.push_back(wrong);
    }
    surprises.insert(surprises.end(), wrong_target, wrong_targets_.end());
  }

  void take_back_legs() override {
    legs_.take_back(targets_);
    journal_.take_back();
  }

 private:
  using enum BranchKind;

  Prediction resolve_target(const RetiredBranch& branch) {
    const u64 path = std::exchange(path_, IndirectPredictor::path_after(path_, branch.to));
    const auto judge = [](bool right) { return right ? Prediction::correct : Prediction::wrong; };
    if (branch.kind == ret) return judge(returns_.make({true, branch.to}));
    if (is_call(branch.kind) && (branch.kind != zero_length_call || zero_length_call_pushes_)) {
      returns_.make({false, branch.from + branch.length});
    }
    const u64 last_target = targets_.exchange(branch.from, branch.to, !is_indirect(branch.kind));
    if (is_indirect(branch.kind)) {
      return judge(indirect_.is_predicted(branch.from, path, last_target, branch.to));
    }
    return last_target == branch.to ? Prediction::correct : Prediction::at_decode;
  }

  [[gnu::noinline]] void note_wrong_target(const Outline& leg, u32 place, Prediction prediction) {
    wrong_targets_.push_back(legs_.surprise(place, leg.branches - 1, prediction));
  }

  [[gnu::noinline]] void resolve_doubts(const Legs& legs) {
    constexpr u32 kIsNew = Outlines::Doubt::kIsNew;
    for (const auto& [path, entry, place] : legs_.doubts()) {
      const Outline& leg = legs_[legs.ids[place]];
      const u64 last_target =
          targets_.exchange(targets_.entries()[entry & ~kIsNew], (entry & kIsNew) != 0, leg.to);
      if (!leg.is_computed) {
        if (last_target != leg.to) note_wrong_target(leg, place, Prediction::at_decode);
      } else if (!indirect_.is_predicted(leg.from, path, last_target, leg.to)) {
        note_wrong_target(leg, place, Prediction::wrong);
      }
    }
  }

  [[gnu::noinline]] void resolve_returns(const Legs& legs) {
    returns_.keep(legs_.calls_and_returns().size());
    const auto move_of = [ids = legs.ids.data(), outlines = legs_.all()](u32 place) {
      const Outline& leg = ids[place].in(outlines);
      return ReturnStack::Move{leg.returns,
                               (leg.to & -u64{leg.returns}) + leg.from + leg.call_length};
    };
    for (const u32 place : returns_.sift(legs_.calls_and_returns(), move_of)) {
      note_wrong_target(legs_[legs.ids[place]], place, Prediction::wrong);
    }
  }

  // Their places among the conditional branches.
  std::span<const u32> wrong_directions() {
    wrong_directions_.clear();
    const Conditionals branches = legs_.conditionals();
    if constexpr (requires { &DirectionPredictor::predict_each; }) {
      direction_.predict_each(branches, wrong_directions_);
    } else {
      for (u32 branch = 0; branch < branches.count; ++branch) {
        if (is_mispredicted(branches.keys[branch], branches.is_taken(branch))) {
          wrong_directions_.push_back(branch);
        }
      }
    }
    return wrong_directions_;
  }

  bool is_mispredicted([[maybe_unused]] u64 address, [[maybe_unused]] bool taken) {
    if constexpr (std::is_same_v<DirectionPredictor, Oracle>) {
      return false;
    } else {
      return direction_.predict_and_learn(address, taken) != taken;
    }
  }

  Journal journal_;
  DirectionPredictor direction_;
  TargetBuffer targets_;
  ReturnStack returns_;
  IndirectPredictor indirect_;
  bool zero_length_call_pushes_;
  u64 path_ = 0;

  // For `resolve_legs`.
  Outlines legs_;
  std::vector<Surprise> wrong_targets_;
  std::vector<u32> wrong_directions_;
};

}  // namespace

std::unique_ptr<Predictor> Predictor::create(const char* name, const Config& config) {
  switch (config.direction) {
    case Direction::gshare: return std::make_unique<Unit<Gshare>>(name, config);
    case Direction::bimodal: return std::make_unique<Unit<Bimodal>>(name, config);
    case Direction::perfect: return std::make_unique<Unit<Oracle>>(name, config);
    case Direction::tage: break;
  }
  return std::make_unique<Unit<Tage>>(name, config);
}

}  // namespace lbrsim::predictor
