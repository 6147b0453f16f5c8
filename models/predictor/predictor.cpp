#include "models/predictor/predictor.hpp"

#include <algorithm>

#include "models/predictor/counters.hpp"
#include "models/predictor/outlines.hpp"
#include "models/predictor/tage.hpp"
#include "models/predictor/targets.hpp"

namespace lbrsim::predictor {
namespace {

struct Oracle {
  explicit Oracle(const Config&) {}
};

template <typename DirectionPredictor>
class Unit final : public Predictor {
 public:
  Unit(const sc_core::sc_module_name& name, const Config& config)
      : Predictor(name),
        direction_(config),
        targets_(config),
        returns_(config),
        indirect_(config),
        zero_length_call_pushes_(config.zero_length_call_pushes) {}

  Prediction resolve(const RetiredBranch& branch) override {
    const bool is_conditional = branch.kind == BranchKind::conditional;
    const Prediction of_direction = is_conditional && is_mispredicted(branch.from, branch.taken)
                                        ? Prediction::wrong
                                        : Prediction::correct;
    if (is_conditional && !branch.taken) return of_direction;
    return std::max(of_direction, resolve_target(branch));
  }

  // No two predictors share any state, so each takes all of its branches in a loop of its own.
  void resolve_legs(const Legs& legs, std::vector<Surprise>& surprises) override {
    legs_.take(legs);
    wrong_targets_.clear();
    look_up_targets(legs.ids);
    resolve_indirect_branches(legs.ids);
    resolve_returns(legs.ids);
    if (wrong_targets_.size() > 1) std::ranges::sort(wrong_targets_, {}, &Surprise::branch);

    auto wrong_target = wrong_targets_.begin();
    for (const u32 conditional : wrong_directions()) {
      const Outlines::Origin origin = legs_.origin_of(conditional);
      const Surprise wrong = legs_.surprise(origin.leg(), origin.site(), Prediction::wrong);
      for (; wrong_target != wrong_targets_.end() && wrong_target->branch <= wrong.branch;
           ++wrong_target) {
        if (wrong_target->branch < wrong.branch) surprises.push_back(*wrong_target);
      }
      surprises.push_back(wrong);
    }
    surprises.insert(surprises.end(), wrong_target, wrong_targets_.end());
  }

 private:
  using enum BranchKind;
  static constexpr Kinds kComputed = kinds(indirect_jump, indirect_call);

  // What an indirect branch finds, in the history and in the BTB.
  struct Clues {
    u64 path;
    u64 last_target;
  };

  Prediction resolve_target(const RetiredBranch& branch) {
    const u64 path = std::exchange(path_, IndirectPredictor::path_after(path_, branch.to));
    const auto judge = [](bool right) { return right ? Prediction::correct : Prediction::wrong; };
    if (branch.kind == ret) return judge(returns_.move(true, 0) == branch.to);
    if (is_call(branch.kind) && (branch.kind != zero_length_call || zero_length_call_pushes_)) {
      returns_.move(false, branch.from + branch.length);
    }
    const u64 last_target = targets_.exchange(branch.from, branch.to);
    if (is_indirect(branch.kind)) {
      return judge(indirect_.is_predicted(branch.from, path, last_target, branch.to));
    }
    return last_target == branch.to ? Prediction::correct : Prediction::at_decode;
  }

  [[gnu::noinline]] void note_wrong_target(u32 place, const Outline& leg, Prediction prediction) {
    wrong_targets_.push_back(legs_.surprise(place, leg.branches - 1, prediction));
  }

  [[gnu::noinline]] void look_up_targets(std::span<const LegId> ids) {
    if (clues_.size() < ids.size()) clues_.resize(2 * ids.size());
    Clues* const clues = clues_.data();
    u64 path = path_;
    for (u32 place = 0; const LegId id : ids) {
      clues[place++].path = path;
      const u64 if_taken = -u64{id.taken() != none};
      path ^= (path ^ IndirectPredictor::path_after(path, legs_[id].to)) & if_taken;
    }
    path_ = path;
    for (const u32 place : legs_.ending_with(~kinds(none, ret))) {
      const Outline& leg = legs_[ids[place]];
      const u64 held = clues[place].last_target = targets_.exchange(leg.from, leg.to);
      if (u32{held != leg.to} > is_among(ids[place].taken(), kComputed)) [[unlikely]] {
        note_wrong_target(place, leg, Prediction::at_decode);
      }
    }
  }

  [[gnu::noinline]] void resolve_indirect_branches(std::span<const LegId> ids) {
    for (const u32 place : legs_.ending_with(kComputed)) {
      const Outline& leg = legs_[ids[place]];
      if (!indirect_.is_predicted(leg.from, clues_[place].path, clues_[place].last_target,
                                  leg.to)) {
        note_wrong_target(place, leg, Prediction::wrong);
      }
    }
  }

  [[gnu::noinline]] void resolve_returns(std::span<const LegId> ids) {
    for (const u32 place : legs_.ending_with(kinds(call, indirect_call, ret))) {
      const Outline& leg = legs_[ids[place]];
      const bool returns = ids[place].taken() == ret;
      if (((returns_.move(returns, leg.from + leg.length) ^ leg.to) & -u64{returns}) != 0)
          [[unlikely]] {
        note_wrong_target(place, leg, Prediction::wrong);
      }
    }
  }

  // Their places among the conditional branches.
  std::span<const u32> wrong_directions() {
    wrong_directions_.clear();
    const std::span<const u64> addresses = legs_.addresses();
    if constexpr (requires { &DirectionPredictor::predict_each; }) {
      direction_.predict_each(addresses, legs_.outcomes(), wrong_directions_);
    } else {
      for (u32 branch = 0; branch < addresses.size(); ++branch) {
        if (is_mispredicted(addresses[branch], legs_.outcomes()[branch] != 0)) {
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

  DirectionPredictor direction_;
  TargetBuffer targets_;
  ReturnStack returns_;
  IndirectPredictor indirect_;
  bool zero_length_call_pushes_;
  u64 path_ = 0;

  // For `resolve_legs`.
  Outlines legs_;
  std::vector<Clues> clues_;  // For each leg.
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
