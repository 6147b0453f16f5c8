#pragma once

#include "app/config/yaml.hpp"
#include "common/settings.hpp"

namespace lbrsim::config {

// Stores one YAML value in the setting with its key, or throws Error saying what is allowed.
class ValueReader : public SettingVisitor {
 public:
  ValueReader(std::string_view key, const Node& value) : key_(key), value_(value) {}

  void flag(const Setting&, bool& value) override;
  void real(const Setting&, double& value, Range<double>) override;
  void text(const Setting&, std::string& value) override;
  void path(const Setting&, std::string& value) override;
  void words(const Setting&, std::vector<std::string>& value) override;

 private:
  void visit_integer(const Setting&, std::optional<u64>& value, Range<u64>, Radix,
                     bool may_be_unset) override;
  void visit_choice(const Setting&, std::size_t& index, Names) override;
  void visit_choices(const Setting&, u64& mask, Names) override;

  const std::string& scalar(const Node& node) const;
  std::size_t index_of(const Node& node, const std::string& name, Names) const;
  [[noreturn]] void refuse(const Node& node, const std::string& hint = "") const;

  std::string_view key_;
  const Node& value_;
};

// The path that a scalar gives, made absolute from the folder of its file.
std::string absolute_path(const Node& node);

}  // namespace lbrsim::config
