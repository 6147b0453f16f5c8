#pragma once

#include <string>

#include "app/config/sampling.hpp"
#include "models/os/config.hpp"
#include "models/platform/config.hpp"

namespace lbrsim::config {

// Everything that decides the results of one simulation. Layers::resolve() makes one.
struct RunConfig {
  std::string cpu = "skylake";  // The built-in preset that it began from, or kCustomCpu.
  platform::Config machine;
  DriverConfig driver;
  SamplingConfig sampling;
  os::Config os;

  // All but the tasks.
  void declare(SettingVisitor& settings);
  void validate() const;

  kernel::SamplingRequest sampling_request() const;
};

// Every setting, with absolute paths. Reading it gives the same RunConfig in any folder.
std::string effective_yaml(const RunConfig& config);

// The file that a task of a resolved config runs, or nothing if there is none.
std::string find_program(const os::TaskConfig& task);

}  // namespace lbrsim::config
