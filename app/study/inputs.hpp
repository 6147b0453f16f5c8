// What a run's results depend on besides its settings.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "app/study/study.hpp"

namespace lbrsim::study {

// Sixteen hex digits. It tells versions apart, and is no defence against forgery.
std::string digest(std::string_view bytes);

// Reads each file once, however many runs use it.
class Inputs {
 public:
  explicit Inputs(const Study& study);

  // A line with a digest for the lbrsim build, the study's `inputs`, and each task's program,
  // stdin, inherited environment and every file that its command names.
  std::string fingerprint(const config::RunConfig& config);

  // The files that no longer are as `fingerprint` found them.
  std::vector<std::string> changed_files() const;

 private:
  std::string line_for(const std::string& path);

  std::map<std::string, std::string> digests_;  // Empty where there was no file.
  std::string common_lines_;
};

}  // namespace lbrsim::study
