#include "models/predictor/predictor.hpp"

#include "models/predictor/counters.hpp"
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

  [[gnu::flatten]] Prediction resolve(const RetiredBranch& branch) override {
    if (branch.kind != BranchKind::conditional) return unconditional(branch);
    const bool right = predicts_direction(branch);
    const Prediction target = branch.taken ? direct_target(branch) : Prediction::correct;
    return right ? target : Prediction::wrong;
  }

 private:
  [[gnu::noinline]] Prediction unconditional(const RetiredBranch& branch) {
    if (is_call(branch.kind) &&
        (branch.kind != BranchKind::zero_length_call || zero_length_call_pushes_)) {
      returns_.push(branch.from + branch.length);
    }
    switch (branch.kind) {
      case BranchKind::ret: return judge(returns_.pop(), branch);
      case BranchKind::indirect_call:
      case BranchKind::indirect_jump: {
        const u64 last_target = targets_.exchange(branch.from, branch.to);
        return judge(indirect_.predict_and_learn(branch.from, last_target, branch.to), branch);
      }
      default: return direct_target(branch);
    }
  }

  bool predicts_direction([[maybe_unused]] const RetiredBranch& branch) {
    if constexpr (std::is_same_v<DirectionPredictor, Oracle>) {
      return true;
    } else {
      const bool prediction = direction_.predict(branch.from);
      direction_.learn(branch.taken);
      return prediction == branch.taken;
    }
  }

  Prediction judge(u64 target, const RetiredBranch& branch) {
    indirect_.follow(branch.to);
    return target == branch.to ? Prediction::correct : Prediction::wrong;
  }

  Prediction direct_target(const RetiredBranch& branch) {
    indirect_.follow(branch.to);
    return targets_.exchange(branch.from, branch.to) == branch.to ? Prediction::correct
                                                                  : Prediction::at_decode;
  }

  DirectionPredictor direction_;
  TargetBuffer targets_;
  ReturnStack returns_;
  IndirectPredictor indirect_;
  bool zero_length_call_pushes_;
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
