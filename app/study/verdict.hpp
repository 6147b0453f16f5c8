// How the designs stand against the study's targets.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "app/study/summary.hpp"

namespace lbrsim::study {

struct Verdict {
  std::size_t design;  // The cheapest that meets the targets, or else the nearest.
  bool met;
  std::string headline;
  std::vector<std::string> reasons;
};

// Empty if the study has no targets.
std::optional<Verdict> judge(const Study& study, std::span<const CaseSummary> cases);

}  // namespace lbrsim::study
