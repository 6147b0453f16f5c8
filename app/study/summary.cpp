#include "app/study/summary.hpp"

#include <algorithm>
#include <functional>

namespace lbrsim::study {
namespace {

CaseSummary summarise_case(std::span<const Point> seeds) {
  CaseSummary summary{seeds.front().subject};
  summary.failed = std::any_of(seeds.begin(), seeds.end(), std::mem_fn(&Point::failed));
  if (summary.failed) return summary;

  for (const auto& measure : measure_catalogue()) {
    std::vector<double> values;
    for (const Point& point : seeds) {
      if (const auto value = point.outcome.measures.number(measure.name)) values.push_back(*value);
    }
    if (values.size() == seeds.size()) summary.estimates[measure.name] = Estimate::of(values);
  }
  for (const Point& point : seeds) {
    summary.too_few_samples |= point.has_too_few_samples();
    const std::vector<u64>& depths = point.outcome.measures.call_depths;
    summary.call_depths.resize(std::max(summary.call_depths.size(), depths.size()));
    for (std::size_t i = 0; i < depths.size(); ++i) summary.call_depths[i] += depths[i];
  }
  return summary;
}

}  // namespace

std::vector<CaseSummary> summarise(std::span<const Point> points) {
  std::vector<CaseSummary> cases;
  while (!points.empty()) {
    const std::size_t seeds = points.front().subject->seeds.size();
    cases.push_back(summarise_case(points.first(seeds)));
    points = points.subspan(seeds);
  }
  return cases;
}

}  // namespace lbrsim::study
