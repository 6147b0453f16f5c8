#pragma once

#include <span>
#include <string>

#include "app/study/plan.hpp"

namespace lbrsim::study {

// results.csv, with a row for each point.
std::string to_csv(const Study& study, std::span<const Point> points);

}  // namespace lbrsim::study
