#include "app/config/tasks.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "app/config/catalogue.hpp"
#include "app/config/numbers.hpp"
#include "app/config/shell_words.hpp"
#include "app/config/task_paths.hpp"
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
    entry.text = entry.key + "=" + (entry.quoted ? entry.text : expand_home(entry.text));
  }
  return map;
}

void check_command(const std::vector<std::string>& words, const Node& place) {
  if (!words.empty() && words[0].find('=') < words[0].find('/')) {
    place.refuse("tasks.command: " + shown(words[0]) + " is no program; variables go under `env`");
  }
}

void check_environment(const std::vector<std::string>& variables, const Node& place) {
  for (const std::string& variable : variables) {
    const std::size_t equals = variable.find('=');
    if (equals == std::string::npos || equals == 0) {
      place.refuse("tasks.env: expected NAME=value, but got " + shown(variable));
    }
    // Any other `$` may be meant for the program, as in LD_LIBRARY_PATH=$ORIGIN.
    for (const std::string& name :
         {variable.substr(0, equals), std::string("HOME"), std::string("PWD")}) {
      if (variable.find("$" + name) != variable.npos ||
          variable.find("${" + name) != variable.npos) {
        place.refuse("tasks.env: " + shown("$" + name) +
                     " would not be expanded; write the value out");
      }
    }
  }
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
  value.refuse_unclear_commas([](const Node&, const Node&) { return true; });
  if (name == "cwd" && value.is_null() && value.text == "~") {
    value.refuse("tasks.cwd: to YAML `~` is null; write `~/` for the home folder");
  }
  ValueReader reader(key, plain);
  config.declare(reader);
  if (name == "command") check_command(config.command, value);
  if (name == "env") check_environment(config.env, value);
}

std::vector<os::TaskConfig> TaskList::finish() const {
  std::vector<os::TaskConfig> finished;
  for (auto [task, origin] : tasks_) {
    if (task.command.empty() || task.command[0].empty()) origin->refuse("a task needs a `command`");
    make_self_contained(task, origin->source->folder);
    finished.push_back(std::move(task));
  }
  for (const auto& [task, origin] : tasks_) {
    for (const std::string& output : {task.stdout_path, task.stderr_path}) {
      std::error_code ignored;
      if (is_input(output, finished) || fs::equivalent(output, origin->source->name, ignored)) {
        origin->refuse("a task's output would overwrite " + output + ", an input of the run");
      }
    }
  }
  return finished;
}

}  // namespace lbrsim::config
