// The search for the period at which a design costs `sampling.overhead_budget`.
#pragma once

#include <optional>

#include "app/study/measures.hpp"

namespace lbrsim::study {

inline constexpr unsigned kMaxBudgetRuns = 6;

// The period to try after a run with `period` gave `measures`, or nothing if that run is within
// the budget and close to it. Throws Error if no period can meet the budget.
std::optional<u64> next_period(double budget, u64 period, const Measures& measures);

}  // namespace lbrsim::study
