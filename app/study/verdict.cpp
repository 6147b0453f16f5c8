#include "app/study/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

namespace lbrsim::study {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// One target on one case, judged at the worse end of the interval.
struct Check {
  const CaseSummary* summary;
  const Target* target;
  const Estimate* estimate = nullptr;  // Null if it was not measured.
  double slack = -kInfinity;           // What there is to spare, as a share of the limit.
  bool met = false;
  bool within_reach = false;  // The better end of the interval meets it.

  Check(const CaseSummary& of_case, const Target& wanted) : summary(&of_case), target(&wanted) {
    const auto found = of_case.estimates.find(wanted.measure);
    if (found == of_case.estimates.end()) return;
    estimate = &found->second;
    const double spare = wanted.is_minimum ? estimate->mean - estimate->margin - wanted.limit
                                           : wanted.limit - estimate->mean - estimate->margin;
    met = wanted.is_strict ? spare > 0 : spare >= 0;
    within_reach = met || spare + 2 * estimate->margin > 0;
    slack = wanted.limit == 0 ? spare : spare / std::abs(wanted.limit);
  }
};

struct Standing {
  std::size_t design;
  std::vector<Check> checks;                 // The tightest first.
  std::pair<double, double> cost{0.0, 0.0};  // Storage, then overhead, on the dearest workload.
  bool failed = false;
  bool too_few_samples = false;

  const Check& tightest() const { return checks.front(); }
  bool met() const { return tightest().met; }
  bool within_reach() const { return std::ranges::all_of(checks, &Check::within_reach); }
};

Standing assess(const Study& study, std::span<const CaseSummary> cases, std::size_t design) {
  Standing standing{design};
  for (std::size_t i = design; i < cases.size(); i += study.design_count()) {
    const CaseSummary& summary = cases[i];
    const auto raise = [&](double& cost, const std::string& measure) {
      const auto found = summary.estimates.find(measure);
      if (found != summary.estimates.end()) cost = std::max(cost, found->second.mean);
    };
    raise(standing.cost.first, kStorageBits);
    raise(standing.cost.second, kOverhead);
    standing.failed |= summary.failed;
    standing.too_few_samples |= summary.too_few_samples;
    for (const Target& target : study.targets) standing.checks.emplace_back(summary, target);
  }
  std::stable_sort(standing.checks.begin(), standing.checks.end(),
                   [](const Check& a, const Check& b) {
                     return std::pair(a.met, a.slack) < std::pair(b.met, b.slack);
                   });
  return standing;
}

const std::string& workload_of(const Study& study, const Check& check) {
  return study.workloads[check.summary->subject->workload];
}

std::string describe(const Study& study, const Check& check) {
  const std::string& workload = workload_of(study, check);
  if (check.summary->failed) return workload + " failed to run";
  return fmt::format("{} is {} on {} (target {})", check.target->measure,
                     check.estimate != nullptr ? rounded(*check.estimate) : "not measured",
                     workload, check.target->condition());
}

// Each target, on the workload that does worst at it.
void explain_targets(const Study& study, const Standing& standing, Verdict& verdict) {
  for (const Target& target : study.targets) {
    const Check& worst = *std::find_if(standing.checks.begin(), standing.checks.end(),
                                       [&](const Check& check) { return check.target == &target; });
    verdict.reasons.push_back((worst.met ? "Met: " : "Missed: ") + describe(study, worst));
  }
}

void add_caveats(const Study& study, std::span<const Standing> all, const Standing& chosen,
                 Verdict& verdict) {
  const auto failed = std::count_if(all.begin(), all.end(), std::mem_fn(&Standing::failed));
  if (failed > 0) {
    verdict.reasons.push_back(fmt::format(
        "Caution: {} of {} designs had a failed run and could not be judged", failed, all.size()));
  }
  const auto cheapest = std::ranges::find_if(all, &Standing::within_reach);
  if (cheapest != all.end() && !cheapest->met()) {
    verdict.reasons.push_back(fmt::format(
        "Caution: {} is too close to call, as a target lies within its interval; add seeds",
        study.design_name(cheapest->design)));
  }
  if (chosen.too_few_samples) {
    verdict.reasons.emplace_back("Caution: this design had runs with too few samples to judge");
  }
  if (study.cases.front().seeds.size() == 1) {
    verdict.reasons.emplace_back("Caution: one seed gives no confidence interval; set `seeds: 3`");
  }
}

}  // namespace

std::optional<Verdict> judge(const Study& study, std::span<const CaseSummary> cases) {
  if (study.targets.empty()) return std::nullopt;
  std::vector<Standing> all;
  for (std::size_t design = 0; design < study.design_count(); ++design) {
    all.push_back(assess(study, cases, design));
  }
  std::stable_sort(all.begin(), all.end(), [](const Standing& a, const Standing& b) {
    return std::pair(a.failed, a.cost) < std::pair(b.failed, b.cost);
  });
  const auto by_slack = [](const Standing& a, const Standing& b) {
    return a.tightest().slack < b.tightest().slack;
  };
  auto chosen = std::find_if(all.begin(), all.end(), std::mem_fn(&Standing::met));
  if (chosen == all.end()) chosen = std::max_element(all.begin(), all.end(), by_slack);

  Verdict verdict{chosen->design, chosen->met()};
  const std::string name = study.design_name(chosen->design);
  verdict.headline = verdict.met ? "Recommendation: " + name
                                 : "No design meets the targets. The nearest is " + name;
  if (verdict.met) {
    verdict.reasons.push_back(fmt::format(
        "It is the cheapest design that meets every target on every workload: {} bits of storage",
        chosen->cost.first));
  }
  // What binds is what stands in the way of the best cheaper design, if there is one.
  const auto rival = verdict.met ? std::max_element(all.begin(), chosen, by_slack) : chosen;
  verdict.reasons.push_back("Binding workload: " + workload_of(study, rival->tightest()));
  explain_targets(study, *chosen, verdict);
  if (rival != chosen) {
    verdict.reasons.push_back(fmt::format("The best cheaper design, {}, misses: {}",
                                          study.design_name(rival->design),
                                          describe(study, rival->tightest())));
  }
  add_caveats(study, all, *chosen, verdict);
  return verdict;
}

}  // namespace lbrsim::study
