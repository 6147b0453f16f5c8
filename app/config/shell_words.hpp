// The little of a shell that people expect in commands and paths.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lbrsim::config {

// Splits at spaces, minding quotes, backslashes and `~` as a shell does. Throws Error on an open
// quote and on what only a shell could do, such as a pipe or a second line.
std::vector<std::string> split_command(std::string_view text);

// With the home folder for `~`, if that is all of `word` or its first folder.
std::string expand_home(std::string_view word);

}  // namespace lbrsim::config
