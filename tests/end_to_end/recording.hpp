// Running build/lbrsim as a user does.
#pragma once

#include <memory>

#include "tests/support/files.hpp"
#include "tests/support/perf.hpp"
#include "tests/support/process.hpp"
#include "tests/support/results.hpp"

namespace lbrsim::test {

struct Recording {
  std::shared_ptr<Scratch> folder = std::make_shared<Scratch>();
  std::string output;  // What the programs printed.
  Stats stats;
  std::vector<PerfSample> samples;

  std::string perf_data() const { return folder->path("perf.data"); }
  u64 entries() const { return count_entries(samples); }
  // The fewest entries in a sample, leaving out the first tenth, when the LBR may not yet be full.
  u64 shortest_after_start_up() const;
};

// A synthetic workload from its name and arguments: "loop_nest outer=10".
Command workload(const std::string& words);

// `lbrsim record FLAGS -- PROGRAM`. Flags are split at spaces. Throws if the run fails.
Recording record(const std::string& flags, const Command& program);

// `lbrsim run`, with the programs side by side. Each of `settings` is KEY=VALUE.
Recording run_tasks(const Command& settings, const std::vector<Command>& programs,
                    const std::vector<Command>& bystanders = {});

}  // namespace lbrsim::test
