#include "app/simulation/simulation.hpp"

#include "app/simulation/run.hpp"

namespace lbrsim::simulation {
namespace {

volatile std::sig_atomic_t stop_signal = 0;

void catch_signals() {
  struct sigaction action {};  // No SA_RESTART: a wait for the terminal must end too.
  action.sa_handler = [](int signal) { stop_signal = signal; };
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  const bool under_nohup = std::signal(SIGHUP, SIG_IGN) == SIG_IGN;
  if (!under_nohup) sigaction(SIGHUP, &action, nullptr);
}

}  // namespace

int simulate(const config::RunConfig& config, const Options& options) {
  catch_signals();
  Outputs outputs(config, options);
  Console console(options.quiet);
  Run run(outputs.drafting_config(), console, stop_signal);
  outputs.connect(run);
  const Statistics statistics = run.execute();
  console.hide_progress();
  outputs.commit(run, statistics);
  console.summarise(config, statistics);
  outputs.announce(console);
  return statistics.exit_status;
}

}  // namespace lbrsim::simulation
