#include "app/simulation/simulation.hpp"

#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <list>

#include "app/config/effective.hpp"
#include "app/simulation/pending_file.hpp"
#include "app/simulation/run.hpp"
#include "common/error.hpp"
#include "models/kernel/image.hpp"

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

// The files of one run. None takes its name until all are whole.
class Outputs {
 public:
  Outputs(const config::RunConfig& config, const Options& options)
      : options_(options), drafting_(config) {
    perf_data_ = add(options.perf_data);
    if (perf_data_ != nullptr && perf_data_->in_place()) require_seekable(options.perf_data);
    if (perf_data_ != nullptr && !perf_data_->in_place() &&
        output::samples_kernel(config.sampling_request())) {
      kernel_path_ = options.perf_data + ".vmlinux";
      add(kernel_path_)->write(kernel::kernel_image());
    }
    if (PendingFile* file = add(options.effective_config)) file->write(effective_yaml(config));
    platform::TraceConfig& trace = drafting_.machine.trace;
    for (std::string* path : {&trace.vcd, &trace.pipeview, &trace.branches}) {
      if (const PendingFile* file = add(*path)) *path = file->draft_path();
    }
    exact_profile_ = add(options.exact_profile);
    for (const std::string& path : options.stats) stats_.push_back(add(path));
  }

  // The settings, with the machine's own outputs sent to their drafts.
  const config::RunConfig& drafting_config() const { return drafting_; }

  void connect(Run& run) const {
    if (perf_data_ != nullptr) run.record_to(perf_data_->draft_path());
  }

  void commit(const Run& run, const Statistics& statistics) {
    if (exact_profile_ != nullptr) {
      exact_profile_->write(
          output::exact_profile(run.truth(), options_.exact_binary, options_.exact_format));
    }
    for (const PendingFile* file : stats_) file->write(to_json(statistics));
    for (PendingFile& file : files_)
      file.commit(&file == perf_data_ && options_.keep_old_perf_data);
  }

  void announce(Console& console) const {
    std::string names;
    for (const PendingFile& file : files_) {
      if (!file.in_place()) names += (names.empty() ? "wrote " : ", ") + file.path();
    }
    if (!names.empty()) console.say(names);
    if (!kernel_path_.empty())
      console.say("for kernel symbols, give perf --vmlinux " + kernel_path_);
  }

 private:
  PendingFile* add(const std::string& path) {
    if (path.empty()) return nullptr;
    PendingFile& added = files_.emplace_back(path);
    for (const PendingFile& other : files_) {
      if (&other != &added && !added.in_place() && other.draft_path() == added.draft_path()) {
        throw Error(path + " is named for two outputs");
      }
    }
    return &added;
  }

  // The header of perf.data is written last.
  static void require_seekable(const std::string& path) {
    struct stat file {};
    if (stat(path.c_str(), &file) == 0 && !S_ISCHR(file.st_mode)) {
      throw Error("cannot record to " + path +
                  ": perf.data needs a file of its own, not a pipe or a stream");
    }
  }

  const Options& options_;
  config::RunConfig drafting_;
  std::list<PendingFile> files_;  // Statistics last, so that they vouch for the others.
  PendingFile* perf_data_;
  PendingFile* exact_profile_;
  std::vector<PendingFile*> stats_;
  std::string kernel_path_;
};

// The child's side of `check`.
[[noreturn]] void boot_and_exit(config::RunConfig config, int message_pipe) {
  for (os::TaskConfig& task : config.os.tasks) task.stdout_path = task.stderr_path = "";
  config.machine.trace = {};
  const auto fail = [&](const std::exception& error, int status) {
    dprintf(message_pipe, "%s", error.what());
    _exit(status);
  };
  try {
    Console console(true);
    Run(config, console, stop_signal).boot();
  } catch (const Error& error) {
    fail(error, error.exit_status());
  } catch (const std::exception& error) {
    fail(error, static_cast<int>(Failure::simulator));
  }
  _exit(0);
}

std::string read_and_close(int descriptor) {
  std::string text;
  char buffer[512];
  for (ssize_t size = 0;
       (size = TEMP_FAILURE_RETRY(read(descriptor, buffer, sizeof buffer))) > 0;) {
    text.append(buffer, static_cast<std::size_t>(size));
  }
  close(descriptor);
  return text;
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

void check(const config::RunConfig& config) {
  int ends[2];
  const pid_t child = pipe(ends) == 0 ? fork() : -1;
  if (child < 0) throw Error(std::string("cannot start a process: ") + std::strerror(errno));
  if (child == 0) boot_and_exit(config, ends[1]);
  close(ends[1]);
  const std::string message = read_and_close(ends[0]);
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  if (WIFSIGNALED(status)) {
    throw Error(std::string("the machine did not boot: ") + strsignal(WTERMSIG(status)));
  }
  if (status != 0) throw Error(message, static_cast<Failure>(WEXITSTATUS(status)));
}

}  // namespace lbrsim::simulation
