#pragma once

#include <span>
#include <string>

namespace lbrsim::study {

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
