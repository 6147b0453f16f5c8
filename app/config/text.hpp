// Names as people type them, and as messages show them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lbrsim::config {

std::string lower_case(std::string_view text);
// Letter case, spaces, hyphens and underscores do not tell names apart.
bool same_name(std::string_view a, std::string_view b);

// The parts between any of `separators`, without the empty ones.
std::vector<std::string> split(std::string_view text, std::string_view separators);

// "; did you mean `NAME`?" if one of `known` is near `typed`, and otherwise nothing.
std::string suggestion(std::string_view typed, const std::vector<std::string>& known);
// The user's text in backticks for a message, cut short if it is long.
std::string shown(std::string_view text);

}  // namespace lbrsim::config
