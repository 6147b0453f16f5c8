#include "app/config/effective.hpp"

#include <algorithm>

#include "app/config/catalogue.hpp"

namespace lbrsim::config {
namespace {

// Puts `value` at a dotted key, making the maps on the way.
void insert(Node& map, std::string_view key, Node value) {
  const std::size_t dot = key.find('.');
  if (dot == key.npos) {
    value.key = key;
    map.children.push_back(std::move(value));
    return;
  }
  const std::string name(key.substr(0, dot));
  auto section = std::find_if(map.children.begin(), map.children.end(),
                              [&](const Node& child) { return child.key == name; });
  if (section == map.children.end()) {
    section = map.children.insert(section, {.kind = Node::Kind::map, .key = name});
  }
  insert(*section, key.substr(dot + 1), std::move(value));
}

Node nested(const std::vector<SettingInfo>& settings) {
  Node map{.kind = Node::Kind::map};
  for (const SettingInfo& setting : settings) insert(map, setting.key, setting.value);
  return map;
}

}  // namespace

std::string effective_yaml(const RunConfig& config) {
  Node tasks{.kind = Node::Kind::list};
  for (const os::TaskConfig& task : config.os.tasks) {
    tasks.children.push_back(*nested(describe(task)).find("tasks"));
  }
  Node document = nested(describe(config));
  insert(document, "tasks", std::move(tasks));
  return std::string(kEffectiveHeading) + to_yaml(document);
}

}  // namespace lbrsim::config
