// One simulation, from its settings to its files.
#pragma once

#include <string>

#include "app/config/run_config.hpp"
#include "app/output/exact_profile.hpp"

namespace lbrsim::simulation {

// A file with no path is not written.
struct Options {
  std::string perf_data;
  bool keep_old_perf_data = false;  // As NAME.old, which perf does.
  std::vector<std::string> stats;
  std::string effective_config;
  std::string exact_profile;
  std::string exact_binary;
  output::ProfileFormat exact_format = output::ProfileFormat::bolt;
  bool quiet = false;  // No progress line and no summary.
};

// Returns the program's exit status, or 128 plus the signal that cut the run short. Throws Error,
// and then has replaced no file. SystemC elaborates once, so a process can call this only once.
int simulate(const config::RunConfig& config, const Options& options);

// Throws the Error with which `simulate` would refuse to start: a request that the driver turns
// down, or a program that cannot be loaded. It boots the machine in a child process, so it may be
// called many times, and writes no file.
void check(const config::RunConfig& config);

}  // namespace lbrsim::simulation
