// The results of a study with the seeds taken together, and how they stand against its targets.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "app/study/plan.hpp"

namespace lbrsim::study {

// Of one case. If any of its seeds failed, it has no estimates.
struct CaseSummary {
  const Case* subject;
  std::map<std::string, Estimate> estimates;  // Of the measures that every seed has.
  std::vector<u64> call_depths;               // Summed over the seeds.
  bool failed = false;
  bool too_few_samples = false;
};

// In the order of the study's cases.
std::vector<CaseSummary> summarise(std::span<const Point> points);

struct Verdict {
  std::size_t design;  // The cheapest that meets the targets, or else the nearest.
  bool met;
  std::string headline;
  std::vector<std::string> reasons;
};

// Empty if the study has no targets.
std::optional<Verdict> judge(const Study& study, std::span<const CaseSummary> cases);

}  // namespace lbrsim::study
