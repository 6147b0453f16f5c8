// Numbers, names and commands, as people type them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/types.hpp"

namespace lbrsim::config {

// 100003, 100_003, 1e6, 2.5e3, 0x20, 0b101. Empty unless it is whole and fits.
std::optional<u64> parse_integer(std::string_view text);
// 0.01, 1e-2, 1%. Empty unless it is finite.
std::optional<double> parse_real(std::string_view text);
// true, yes, on and their opposites, in any case.
std::optional<bool> parse_flag(std::string_view text);

std::string lower_case(std::string_view text);
// Letter case, spaces, hyphens and underscores do not tell names apart.
bool same_name(std::string_view a, std::string_view b);

// The parts between any of `separators`, without the empty ones.
std::vector<std::string> split(std::string_view text, std::string_view separators);
// Splits at spaces, minding quotes and backslashes as a shell does. Throws Error on an open quote
// and on what only a shell could do, such as a pipe.
std::vector<std::string> split_command(std::string_view text);

// "; did you mean `NAME`?" if one of `known` is near `typed`, and otherwise nothing.
std::string suggestion(std::string_view typed, const std::vector<std::string>& known);
// The user's text in backticks for a message, cut short if it is long.
std::string shown(std::string_view text);

}  // namespace lbrsim::config
