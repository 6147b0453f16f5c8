// The results as tables: every point in CSV, and every case for reading.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "app/study/summary.hpp"

namespace lbrsim::study {

std::string to_csv(const Study& study, std::span<const Point> points);

struct Table {
  using Row = std::vector<std::string>;

  Row header;
  std::vector<Row> rows;
  std::size_t label_columns = 0;  // The others hold numbers.
  std::vector<std::string> footnotes;

  std::string to_text() const;
};

// The usual measures, those with a target and those asked for, less those that no case has.
std::vector<std::string> headline_measures(const Study& study, std::span<const CaseSummary> cases);

// A row for each case.
Table summary_table(const Study& study, std::span<const CaseSummary> cases);

// A row for each point, saying whether it has finished.
Table plan_table(const Study& study, std::span<const Point> points);

// A line for each failed point, with its cause and its folder.
std::vector<std::string> failures(const Study& study, std::span<const Point> points);

}  // namespace lbrsim::study
