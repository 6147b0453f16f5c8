// Absolute paths of what the tests read and run.
#pragma once

#include <string>

namespace lbrsim::test {

std::string source_path(const std::string& relative);
std::string build_path(const std::string& relative);

inline std::string lbrsim_path() { return build_path("lbrsim"); }

// The programs of lbrsim_workload and lbrsim_guest; see workloads/programs.cmake.
inline std::string workload_path(const std::string& name) {
  return build_path("workloads/" + name);
}
inline std::string guest_path(const std::string& name) { return build_path("guests/" + name); }

}  // namespace lbrsim::test
