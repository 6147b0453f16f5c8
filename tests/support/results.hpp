// Readers of stats.json and results.csv.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "common/types.hpp"

namespace lbrsim::test {

// Values by dotted name. A getter throws if the name is missing or its value is of another type.
class Stats {
 public:
  // Of a stats.json. An array's elements are named by index: "stacks.depth_histogram.3".
  static Stats read(const std::string& path);

  // The rows of a CSV file such as results.csv, where an empty cell is null.
  static std::vector<Stats> read_rows(const std::string& path);

  u64 count(const std::string& name) const;
  double real(const std::string& name) const;
  bool flag(const std::string& name) const;
  const std::string& text(const std::string& name) const;  // Of any value; empty for null.
  bool is_null(const std::string& name) const { return text(name).empty(); }

  const std::map<std::string, std::string>& all() const { return values_; }

 private:
  std::map<std::string, std::string> values_;
};

}  // namespace lbrsim::test
