#include "tests/support/paths.hpp"

namespace lbrsim::test {

std::string source_path(const std::string& relative) { return LBRSIM_SOURCE_DIR "/" + relative; }

std::string build_path(const std::string& relative) { return LBRSIM_BUILD_DIR "/" + relative; }

}  // namespace lbrsim::test
