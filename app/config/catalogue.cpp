#include "app/config/catalogue.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

namespace lbrsim::config {
namespace {

Node scalar(std::string text, bool quoted = false) {
  return {.kind = Node::Kind::scalar, .text = std::move(text), .quoted = quoted};
}

// Quoted, so that -9 or true is text to every reader. But the emitter's quoting would replace bytes
// that are not UTF-8, which a file's name may have.
Node word_node(const std::string& word) {
  return scalar(word, std::all_of(word.begin(), word.end(), isascii));
}

class Describer : public SettingVisitor {
 public:
  std::vector<SettingInfo> take() { return std::move(settings_); }

  void flag(const Setting& setting, bool& value) override {
    add(setting, "true or false", scalar(value ? "true" : "false"));
  }

  void real(const Setting& setting, double& value, Range<double> range) override {
    add(setting, fmt::format("a number from {} to {}", range.min, range.max),
        scalar(fmt::format("{}", value)));
  }

  void text(const Setting& setting, std::string& value) override {
    add(setting, "text", scalar(value));
  }

  void path(const Setting& setting, std::string& value) override {
    add(setting, "a path", value.empty() ? Node{} : scalar(value));
  }

  void words(const Setting& setting, std::vector<std::string>& value) override {
    Node list{.kind = Node::Kind::list};
    for (const std::string& word : value) list.children.push_back(word_node(word));
    add(setting, "a list of words, or one string", std::move(list));
  }

 private:
  void visit_integer(const Setting& setting, std::optional<u64>& value, Range<u64> range,
                     Radix radix, bool may_be_unset) override {
    const auto spell = [radix](u64 number) {
      return radix == Radix::hex ? fmt::format("{:#x}", number) : fmt::format("{}", number);
    };
    add(setting,
        fmt::format("an integer from {} to {}{}", spell(range.min), spell(range.max),
                    may_be_unset ? ", or null" : ""),
        value ? scalar(spell(*value)) : Node{});
  }

  void visit_choice(const Setting& setting, std::size_t& index, Names names) override {
    add(setting, fmt::format("one of {}", fmt::join(names, ", ")),
        scalar(std::string(names[index])));
  }

  void visit_choices(const Setting& setting, u64& mask, Names names) override {
    Node list{.kind = Node::Kind::list};
    for (unsigned index = 0; index < names.size(); ++index) {
      if ((mask & bit(index)) != 0) list.children.push_back(scalar(std::string(names[index])));
    }
    add(setting, fmt::format("any of {}", fmt::join(names, ", ")), std::move(list));
  }

  void add(const Setting& setting, std::string allowed, Node value) {
    settings_.push_back({std::string(setting.key), std::string(setting.unit),
                         std::string(setting.description), std::move(allowed), std::move(value)});
  }

  std::vector<SettingInfo> settings_;
};

}  // namespace

std::vector<SettingInfo> describe(RunConfig config) {
  Describer describer;
  config.declare(describer);
  return describer.take();
}

std::vector<SettingInfo> describe(os::TaskConfig task) {
  Describer describer;
  task.declare(describer);
  return describer.take();
}

const std::vector<SettingInfo>& setting_catalogue() {
  static const std::vector<SettingInfo> kCatalogue = [] {
    Describer describer;
    RunConfig().declare(describer);
    os::TaskConfig().declare(describer);
    return describer.take();
  }();
  return kCatalogue;
}

const SettingInfo* find_setting(std::string_view key) {
  for (const SettingInfo& setting : setting_catalogue()) {
    if (setting.key == key) return &setting;
  }
  return nullptr;
}

}  // namespace lbrsim::config
