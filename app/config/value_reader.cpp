#include "app/config/value_reader.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "app/config/catalogue.hpp"
#include "app/config/numbers.hpp"
#include "app/config/shell_words.hpp"
#include "app/config/text.hpp"
#include "common/error.hpp"

namespace lbrsim::config {
namespace {

std::string what_it_is(const Node& node) {
  if (node.is_null()) return "nothing";
  if (node.is_scalar()) return shown(node.text);
  return node.is_list() ? "a list" : "a map";
}

}  // namespace

void ValueReader::flag(const Setting& setting, bool& value) {
  if (setting.key != key_) return;
  const auto parsed = parse_flag(scalar(value_));
  if (!parsed) refuse(value_);
  value = *parsed;
}

void ValueReader::real(const Setting& setting, double& value, Range<double> range) {
  if (setting.key != key_) return;
  const auto parsed = parse_real(scalar(value_));
  if (!parsed || *parsed < range.min || *parsed > range.max) refuse(value_);
  value = *parsed;
}

void ValueReader::text(const Setting& setting, std::string& value) {
  if (setting.key == key_) value = value_.is_null() ? "" : scalar(value_);
}

void ValueReader::path(const Setting& setting, std::string& value) {
  if (setting.key != key_) return;
  value = value_.is_null() || scalar(value_).empty() ? "" : absolute_path(value_);
}

void ValueReader::words(const Setting& setting, std::vector<std::string>& value) {
  if (setting.key != key_) return;
  value.clear();
  if (value_.is_map()) refuse(value_);
  for (const Node& word : value_.children) {
    if (!word.is_scalar()) refuse(word, "; quote a word that YAML would read as something else");
    value.push_back(word.quoted ? word.text : expand_home(word.text));
  }
  try {
    if (value_.is_scalar()) value = split_command(value_.text);
  } catch (const Error& error) {
    value_.refuse(fmt::format("{}: {}", key_, error.what()));
  }
}

void ValueReader::visit_integer(const Setting& setting, std::optional<u64>& value, Range<u64> range,
                                Radix, bool may_be_unset) {
  if (setting.key != key_) return;
  value.reset();
  if (may_be_unset && value_.is_null()) return;
  value = parse_integer(scalar(value_));
  if (!value || *value < range.min || *value > range.max) refuse(value_);
}

void ValueReader::visit_choice(const Setting& setting, std::size_t& index, Names names) {
  if (setting.key == key_) index = index_of(value_, scalar(value_), names);
}

void ValueReader::visit_choices(const Setting& setting, u64& mask, Names names) {
  if (setting.key != key_) return;
  mask = 0;
  const auto add = [&](const Node& node) {
    for (const std::string& name : split(scalar(node), ", ")) {
      mask |= bit(static_cast<unsigned>(index_of(node, name, names)));
    }
  };
  if (value_.is_list()) {
    for (const Node& item : value_.children) add(item);
  } else if (!value_.is_null() && !same_name(value_.text, "none")) {
    add(value_);
  }
}

const std::string& ValueReader::scalar(const Node& node) const {
  if (!node.is_scalar()) refuse(node);
  return node.text;
}

std::size_t ValueReader::index_of(const Node& node, const std::string& name, Names names) const {
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (same_name(names[index], name)) return index;
  }
  refuse(node, name.size() > 2 ? suggestion(name, {names.begin(), names.end()}) : "");
}

void ValueReader::refuse(const Node& node, const std::string& hint) const {
  const SettingInfo& setting = *find_setting(key_);
  node.refuse(fmt::format("{}: expected {}{}, but got {}{}", key_, setting.allowed,
                          setting.unit.empty() ? "" : " (" + setting.unit + ")", what_it_is(node),
                          hint));
}

std::string absolute_path(const Node& node) {
  return (std::filesystem::path(node.source->folder) / expand_home(node.text)).lexically_normal();
}

}  // namespace lbrsim::config
