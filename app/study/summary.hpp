// The results of a study with the seeds taken together.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "app/study/estimate.hpp"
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

}  // namespace lbrsim::study
