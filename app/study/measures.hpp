// The figures that a study keeps of each run, and what several seeds say about them.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "app/simulation/statistics.hpp"

namespace lbrsim::study {

inline const std::string kSampleCount = "samples.count";
inline const std::string kEdgeOverlap = "accuracy.edge_overlap";
inline const std::string kCompleteStacks = "accuracy.complete_stacks";
inline const std::string kOverhead = "cost.overhead";
inline const std::string kStorageBits = "cost.storage_bits";
inline const std::string kSlowdown = "cost.slowdown";
inline const std::string kPeriod = "sampling.period";

// The single-valued statistics of a run, then the two that a study adds: slowdown and period.
const std::vector<simulation::StatisticInfo>& measure_catalogue();

struct Measures {
  std::map<std::string, std::string> cells;  // As stats.json has them. Nulls are left out.
  std::vector<u64> call_depths;

  // Empty unless `text` is a whole stats.json.
  static std::optional<Measures> parse(const std::string& text);

  std::optional<double> number(const std::string& name) const;
};

// A mean over seeds.
struct Estimate {
  double mean = 0;
  double margin = 0;  // Half the 95% confidence interval, by Student's t; 0 for a single value.

  static Estimate of(std::span<const double> values);
};

// For reading: whole numbers in full, and others to about four digits.
std::string rounded(double value);
std::string rounded(const Estimate& estimate);

}  // namespace lbrsim::study
