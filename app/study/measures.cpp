#include "app/study/measures.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

namespace lbrsim::study {
namespace {

// The 97.5th percentile of Student's t distribution.
double student_t(std::size_t degrees_of_freedom) {
  constexpr std::array kExact{12.7062, 4.3027, 3.1824, 2.7764, 2.5706,
                              2.4469,  2.3646, 2.3060, 2.2622, 2.2281};
  if (degrees_of_freedom <= kExact.size()) return kExact.at(degrees_of_freedom - 1);
  // The Cornish-Fisher expansion around the normal distribution, good to 0.0002 from here on.
  const auto n = static_cast<double>(degrees_of_freedom);
  return 1.95996 + (2.37227 + (2.82250 + 2.55585 / n) / n) / n;
}

void collect(const nlohmann::json& value, const std::string& name, Measures& measures) {
  if (value.is_object()) {
    for (const auto& [key, child] : value.items()) {
      collect(child, name.empty() ? key : name + "." + key, measures);
    }
  } else if (value.is_number() || value.is_boolean()) {
    measures.cells[name] = value.dump();
  } else if (value.is_array() && name == "stacks.depth_histogram") {
    value.get_to(measures.call_depths);
  }
}

int decimals_for(double value) {
  const double size = std::abs(value);
  if (size >= 1000) return 0;
  return size >= 10 ? 1 : 4;
}

}  // namespace

const std::vector<simulation::StatisticInfo>& measure_catalogue() {
  static const auto catalogue = [] {
    auto all = simulation::statistic_catalogue();
    std::erase_if(all, [](const auto& statistic) { return statistic.is_histogram; });
    all.push_back({kSlowdown, "ratio",
                   "Extra cycles a user instruction, over those of the same run unsampled"});
    all.push_back({kPeriod, "events", "The period as set, or as found for the overhead budget"});
    return all;
  }();
  return catalogue;
}

std::optional<Measures> Measures::parse(const std::string& text) {
  const auto document = nlohmann::json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (!document.is_object()) return std::nullopt;
  Measures measures;
  collect(document, "", measures);
  return measures;
}

std::optional<double> Measures::number(const std::string& name) const {
  const auto cell = cells.find(name);
  if (cell == cells.end()) return std::nullopt;
  if (cell->second == "true") return 1;
  if (cell->second == "false") return 0;
  return std::stod(cell->second);
}

Estimate Estimate::of(std::span<const double> values) {
  const auto count = static_cast<double>(values.size());
  // Summing differences keeps the mean of equal values exact, so that it can meet an equal target.
  const double first = values.front();
  const double mean =
      first + std::accumulate(values.begin(), values.end(), 0.0, [&](double sum, double x) {
                return sum + (x - first);
              }) / count;
  if (values.size() == 1) return {mean, 0};
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return {mean, student_t(values.size() - 1) * std::sqrt(squares / (count - 1) / count)};
}

std::string rounded(double value) {
  return fmt::format("{:.{}f}", value, value == std::round(value) ? 0 : decimals_for(value));
}

std::string rounded(const Estimate& estimate) {
  if (estimate.margin == 0) return rounded(estimate.mean);
  return fmt::format("{0:.{2}f} ±{1:.{2}f}", estimate.mean, estimate.margin,
                     decimals_for(estimate.mean));
}

}  // namespace lbrsim::study
