#include "tests/support/results.hpp"

#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>

#include "tests/support/files.hpp"

namespace lbrsim::test {
namespace {

template <typename Number>
Number parse(const std::string& name, const std::string& text) {
  Number number{};
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  if (error != std::errc{} || stop != end) throw std::runtime_error(name + " is '" + text + "'");
  return number;
}

// As RFC 4180.
std::vector<std::vector<std::string>> parse_csv(const std::string& text) {
  std::vector<std::vector<std::string>> rows;
  std::vector<std::string> row(1);
  bool quoted = false;
  char previous = 0;
  for (const char c : text) {
    if (c == '"') {
      if (!quoted && previous == '"') row.back() += c;
      quoted = !quoted;
    } else if (!quoted && c == ',') {
      row.emplace_back();
    } else if (!quoted && c == '\n') {
      rows.push_back(row);
      row = {""};
    } else if (quoted || c != '\r') {
      row.back() += c;
    }
    previous = c;
  }
  return rows;
}

}  // namespace

Stats Stats::read(const std::string& path) {
  const nlohmann::json flat = nlohmann::json::parse(read_file(path)).flatten();
  Stats stats;
  for (const auto& [pointer, value] : flat.items()) {
    std::string name = pointer.substr(1);
    std::replace(name.begin(), name.end(), '/', '.');
    std::string& text = stats.values_[name];
    if (!value.is_null()) text = value.is_string() ? value.get<std::string>() : value.dump();
  }
  return stats;
}

std::vector<Stats> Stats::read_rows(const std::string& path) {
  const auto table = parse_csv(read_file(path));
  const std::vector<std::string>& names = table.at(0);
  std::vector<Stats> rows(table.size() - 1);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (std::size_t column = 0; column < names.size(); ++column) {
      rows[row].values_[names[column]] = table[row + 1].at(column);
    }
  }
  return rows;
}

const std::string& Stats::text(const std::string& name) const {
  const auto found = values_.find(name);
  if (found == values_.end()) throw std::runtime_error("no statistic is called " + name);
  return found->second;
}

u64 Stats::count(const std::string& name) const { return parse<u64>(name, text(name)); }

double Stats::real(const std::string& name) const { return parse<double>(name, text(name)); }

bool Stats::flag(const std::string& name) const {
  const std::string& value = text(name);
  if (value != "true" && value != "false") throw std::runtime_error(name + " is '" + value + "'");
  return value == "true";
}

}  // namespace lbrsim::test
