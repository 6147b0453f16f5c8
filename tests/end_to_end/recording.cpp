#include "tests/end_to_end/recording.hpp"

#include <algorithm>

#include "tests/support/paths.hpp"

namespace lbrsim::test {
namespace {

// Runs lbrsim in the recording's folder.
Recording simulate(Recording recording, const Command& arguments) {
  recording.output =
      run_ok(Command{lbrsim_path()} + arguments, {.directory = recording.folder->path()}).out;
  recording.stats = Stats::read(recording.folder->path("stats.json"));
  recording.samples = read_samples(recording.perf_data());
  return recording;
}

std::string task_lines(const std::vector<Command>& programs, const std::string& sampled) {
  std::string lines;
  for (const Command& program : programs) {
    lines += "  - sampled: " + sampled + "\n    command:\n";
    for (const std::string& word : program) lines += "      - '" + word + "'\n";
  }
  return lines;
}

}  // namespace

u64 Recording::shortest_after_start_up() const {
  u64 fewest = kNever;
  for (std::size_t at = samples.size() / 10; at < samples.size(); ++at) {
    fewest = std::min(fewest, samples[at].entries.size());
  }
  return fewest;
}

Command workload(const std::string& words) {
  Command command = split(words, ' ');
  command.front() = workload_path(command.front());
  return command;
}

Recording record(const std::string& flags, const Command& program) {
  return simulate(
      {}, Command{"record"} + split(flags, ' ') + Command{"--stats", "stats.json", "--"} + program);
}

Recording run_tasks(const Command& settings, const std::vector<Command>& programs,
                    const std::vector<Command>& bystanders) {
  const Recording recording;
  recording.folder->write(
      "tasks.yaml", "tasks:\n" + task_lines(programs, "true") + task_lines(bystanders, "false"));
  Command arguments = {"run", "tasks.yaml", "-o", "."};
  for (const std::string& setting : settings) arguments = arguments + Command{"--set", setting};
  return simulate(recording, arguments);
}

}  // namespace lbrsim::test
