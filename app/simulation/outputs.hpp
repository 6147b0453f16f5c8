#pragma once

#include <ctime>
#include <list>
#include <string>
#include <vector>

#include "app/config/run_config.hpp"
#include "app/output/exact_profile.hpp"
#include "app/output/pending_file.hpp"

namespace lbrsim::simulation {

class Console;
class Run;
struct Statistics;

// When the file that an output replaces is kept as NAME.old.
enum class KeepOld { never, perf_data, if_the_run_fails, always };

// A file with no path is not written.
struct Options {
  std::string perf_data;
  std::vector<std::string> stats;
  std::string effective_config;
  std::string files_read;
  std::string exact_profile;
  std::string exact_binary;
  output::ProfileFormat exact_format = output::ProfileFormat::bolt;
  KeepOld keep_old = KeepOld::never;
  std::string config_file;  // An input, which only `effective_config` may replace.
  bool quiet = false;       // No progress line and no summary.
};

// The files of one run. None takes its name until all are whole.
class Outputs {
 public:
  // Throws Error if one cannot be written, or would replace an input.
  Outputs(const config::RunConfig& config, const Options& options);

  // The settings, with the machine's own outputs sent to their drafts.
  const config::RunConfig& drafting_config() const { return drafting_; }

  void connect(Run& run) const;
  // Throws Error after committing the others if there is no exact profile to give.
  void commit(const Run& run, const Statistics& statistics);
  void announce(Console& console) const;

 private:
  output::PendingFile* add(const std::string& path);
  void refuse_if_input(const std::string& path) const;
  bool keeps_old(const output::PendingFile& file, const Statistics& statistics) const;

  const Options& options_;
  config::RunConfig drafting_;
  timespec start_{};
  std::list<output::PendingFile> files_;  // Statistics last, so that they vouch for the others.
  output::PendingFile* perf_data_;
  output::PendingFile* exact_profile_;
  output::PendingFile* files_read_;
  std::vector<output::PendingFile*> stats_;
  std::string kernel_path_;
};

}  // namespace lbrsim::simulation
