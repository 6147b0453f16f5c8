// How a result is declared once, for stats.json, results.csv, `lbrsim list stats` and the docs.
//
// A statistics struct holds bare numbers and has `void report(StatisticVisitor&) const`, which
// names the same statistics whatever their values, so that an empty struct lists them all.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "common/types.hpp"

namespace lbrsim {

struct Statistic {
  std::string_view name;  // In full, with dots: "samples.count".
  std::string_view unit;
  std::string_view description;
};

// An empty value means that this run did not measure it.
class StatisticVisitor {
 public:
  virtual ~StatisticVisitor() = default;

  virtual void count(const Statistic&, std::optional<u64> value) = 0;
  virtual void real(const Statistic&, std::optional<double> value) = 0;
  virtual void flag(const Statistic&, std::optional<bool> value) = 0;
  virtual void histogram(const Statistic&, std::span<const u64> counts) = 0;
};

}  // namespace lbrsim
