// The true edge and range counts of one binary, in forms that optimisers read.
#pragma once

#include <string>

namespace lbrsim::analysis {
class Profile;
}

namespace lbrsim::output {

enum class ProfileFormat {
  bolt,  // perf2bolt --pa
  llvm,  // llvm-profgen --unsymbolized-profile
};

// The text of the profile. `binary` is a program or a library; if empty, the first program that was
// sampled. Throws Error if no sampled task ran it.
std::string exact_profile(const analysis::Profile& truth, const std::string& binary,
                          ProfileFormat format);

}  // namespace lbrsim::output
