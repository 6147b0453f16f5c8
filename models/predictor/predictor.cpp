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
    legs_.take(legs, path_);
    wrong_targets_.clear();
    resolve_indirect_branches(look_up_targets());
    resolve_returns();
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
  using Ending = Outlines::Ending;

  struct Indirect {
    Ending ending;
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

  [[gnu::noinline]] void note_wrong_target(Ending ending, Prediction prediction) {
    wrong_targets_.push_back(legs_.surprise(ending.place, legs_[ending].branches - 1, prediction));
  }

  [[gnu::noinline]] std::span<const Indirect> look_up_targets() {
    const std::span<const Ending> endings = legs_.all_but_returns();
    if (indirects_.size() < endings.size()) indirects_.resize(2 * endings.size());
    Indirect* next = indirects_.data();
    for (const Ending ending : endings) {
      const Outline& leg = legs_[ending];
      const u64 from = leg.from, to = leg.to;
      if (!targets_.holds(from, leg.way)) [[unlikely]] {
        leg.way = targets_.find_or_fill(from);
      }
      const u64 held = targets_.exchange(from, to, leg.way);
      constexpr u64 kComputed =
          bit(static_cast<u8>(indirect_jump)) | bit(static_cast<u8>(indirect_call));
      const u64 is_computed = kComputed >> static_cast<u8>(ending.id.taken()) & 1;
      *next = {ending, held};
      next += is_computed;
      if (((held ^ to) & (is_computed - 1)) != 0) [[unlikely]] {
        note_wrong_target(ending, Prediction::at_decode);
      }
    }
    return {indirects_.data(), next};
  }

  [[gnu::noinline]] void resolve_indirect_branches(std::span<const Indirect> branches) {
    for (const auto& [ending, last_target] : branches) {
      const Outline& leg = legs_[ending];
      if (!indirect_.is_predicted(leg.from, legs_.path_before(ending), last_target, leg.to)) {
        note_wrong_target(ending, Prediction::wrong);
      }
    }
  }

  [[gnu::noinline]] void resolve_returns() {
    for (const Ending ending : legs_.calls_and_returns()) {
      const Outline& leg = legs_[ending];
      const bool returns = ending.id.taken() == ret;
      if (((returns_.move(returns, leg.from + leg.length) ^ leg.to) & -u64{returns}) != 0)
          [[unlikely]] {
        note_wrong_target(ending, Prediction::wrong);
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
  std::vector<Indirect> indirects_;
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
