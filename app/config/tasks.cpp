#include "app/config/tasks.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "app/config/catalogue.hpp"
#include "app/config/text.hpp"
#include "app/config/value_reader.hpp"

namespace lbrsim::config {
namespace {

namespace fs = std::filesystem;

// {NAME: value} as [NAME=value].
Node as_assignments(Node map) {
  map.kind = Node::Kind::list;
  for (Node& entry : map.children) {
    if (!entry.is_scalar() && !entry.is_null()) entry.refuse("tasks.env: expected NAME: value");
    entry.kind = Node::Kind::scalar;
    entry.text = entry.key + "=" + entry.text;
  }
  return map;
}

std::string callers_path() {
  const char* path = std::getenv("PATH");
  return path == nullptr ? std::string(os::kDefaultPath) : path;
}

std::optional<std::string> own_value(const os::TaskConfig& task, const std::string& name) {
  std::optional<std::string> value;
  for (const std::string& variable : task.env) {
    if (variable.starts_with(name + "=")) value = variable.substr(name.size() + 1);
  }
  return value;
}

void prepend(os::TaskConfig& task, std::string_view name, std::string_view value) {
  task.env.insert(task.env.begin(), fmt::format("{}={}", name, value));
}

std::string search(const std::string& program, std::string_view path, const fs::path& cwd) {
  const bool is_path = program.find('/') != std::string::npos;
  for (const std::string& folder : split(is_path ? "." : path, ":")) {
    const fs::path file = cwd / folder / program;
    std::error_code ignored;
    if (fs::is_regular_file(file, ignored) && access(file.c_str(), X_OK) == 0) {
      return file.lexically_normal();
    }
  }
  return "";
}

// Gives the task a PATH that is the same for every caller. The program is still the one that the
// caller's shell would run, by its full name if the task's PATH would lead elsewhere.
void fix_path(os::TaskConfig& task) {
  prepend(task, "PATH", os::kDefaultPath);
  if (task.command[0].find('/') != std::string::npos) return;
  const std::string meant = search(task.command[0], callers_path(), fs::current_path());
  std::error_code ignored;
  if (!meant.empty() && !fs::equivalent(meant, find_program(task), ignored)) {
    task.command[0] = meant;
  }
}

// Like every path in a file, the program's starts at that file, even if the task starts elsewhere.
void anchor_program(os::TaskConfig& task, const std::string& folder) {
  const std::string beside_file = search(task.command[0], "", folder);
  if (!beside_file.empty() && beside_file != find_program(task)) task.command[0] = beside_file;
}

}  // namespace

bool TaskList::owns(const std::string& key) { return key == "tasks" || key.starts_with("tasks."); }

void TaskList::apply(const Node& value) {
  if (value.key == "tasks") return replace(value);
  const std::vector<std::string> parts = split(value.key, ".");
  const auto index = parts.size() == 3 ? parse_integer(parts[1]) : std::nullopt;
  if (!index) {
    value.refuse(shown(value.key) + " names no task; write such as tasks.0.command");
  }
  if (*index >= tasks_.size()) {
    value.refuse(fmt::format("there is no task {}; they count from 0, and `tasks` has {}", *index,
                             tasks_.size()));
  }
  tasks_[*index].set(parts[2], value);
}

void TaskList::replace(const Node& list) {
  const std::string expected = "tasks: expected a list of maps, each such as `- command: [ls, -l]`";
  if (!list.is_list() && !list.is_null()) list.refuse(expected);
  if (list.children.size() > kMaxTasks) {
    list.refuse(fmt::format("tasks: more than the limit of {}", kMaxTasks));
  }
  tasks_.clear();
  for (const Node& item : list.children) {
    if (!item.is_map()) item.refuse(expected);
    tasks_.push_back({{}, &item});
    for (const Node& entry : item.children) tasks_.back().set(entry.key, entry);
  }
}

void TaskList::Task::set(const std::string& name, const Node& value) {
  const std::string key = "tasks." + name;
  if (find_setting(key) == nullptr) {
    std::vector<std::string> names;
    std::string all;
    for (const SettingInfo& setting : describe(os::TaskConfig{})) {
      names.push_back(setting.key.substr(setting.key.find('.') + 1));
      all += (all.empty() ? "" : ", ") + names.back();
    }
    value.refuse(fmt::format("unknown key {} in a task, which has {}{}", shown(name), all,
                             suggestion(name, names)));
  }
  const Node plain = name == "env" && value.is_map() ? as_assignments(value) : value;
  ValueReader reader(key, plain);
  config.declare(reader);
  for (const std::string& variable : config.env) {
    if (variable.find('=') == std::string::npos || variable.starts_with('=')) {
      value.refuse("tasks.env: expected NAME=value, but got " + shown(variable));
    }
  }
}

std::vector<os::TaskConfig> TaskList::finish() const {
  std::vector<os::TaskConfig> finished;
  for (auto [task, origin] : tasks_) {
    if (task.command.empty() || task.command[0].empty()) origin->refuse("a task needs a `command`");
    std::error_code ignored;
    if (fs::is_regular_file(task.stdin_path, ignored) &&
        fs::equivalent(task.stdin_path, task.stdout_path, ignored)) {
      origin->refuse("a task's `stdout` would overwrite its `stdin`");
    }
    if (task.cwd.empty()) task.cwd = origin->source->folder;
    anchor_program(task, origin->source->folder);
    if (!task.inherit_env && !own_value(task, "TMPDIR"))
      prepend(task, "TMPDIR", os::kOwnTemporaryFolder);
    if (!task.inherit_env && !own_value(task, "PATH")) fix_path(task);
    finished.push_back(std::move(task));
  }
  return finished;
}

std::string find_program(const os::TaskConfig& task) {
  return search(task.command[0], own_value(task, "PATH").value_or(callers_path()), task.cwd);
}

}  // namespace lbrsim::config
