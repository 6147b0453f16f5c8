// `lbrsim list`: the declarations as tables, for the terminal and for the docs.
#include <fmt/core.h>

#include <algorithm>

#include "app/cli/command.hpp"
#include "app/config/catalogue.hpp"
#include "app/config/layers.hpp"
#include "app/config/perf_names.hpp"
#include "app/config/presets.hpp"
#include "app/config/text.hpp"
#include "app/simulation/statistics.hpp"
#include "common/error.hpp"

namespace lbrsim::cli {
namespace {

using Row = std::vector<std::string>;
using Table = std::vector<Row>;  // The headings come first.

constexpr std::size_t kWidestColumn = 36;  // A longer cell pushes only its own row along.

config::RunConfig preset_config(std::string_view name) {
  config::Layers layers;
  layers.add_assignment(fmt::format("cpu={}", name));
  return layers.resolve();
}

Table cpus() {
  Table table{{"CPU", "Depth", "Description"}};
  for (const config::Preset& preset : config::presets()) {
    table.push_back({std::string(preset.name),
                     std::to_string(preset_config(preset.name).machine.lbr.depth),
                     std::string(preset.description())});
  }
  return table;
}

Table events() {
  Table table{{"Event", "Description"}};
  for (const config::EventInfo& event : config::events()) {
    std::string description(event.description);
    const char* separator = "; also ";
    for (const std::string& alias : config::split(event.aliases, " ")) {
      description += fmt::format("{}`{}`", separator, alias);
      separator = ", ";
    }
    table.push_back({std::string(event.name), description});
  }
  return table;
}

Table filters() {
  Table table{{"Filter", "Description"}};
  for (const config::FilterInfo& filter : config::filters()) {
    table.push_back({std::string(filter.name), std::string(filter.description)});
  }
  return table;
}

// The defaults are those that a run gets, which are the default preset's.
Table settings() {
  std::vector<config::SettingInfo> all = config::describe(config::Layers().resolve());
  for (const config::SettingInfo& setting : config::describe(os::TaskConfig{}))
    all.push_back(setting);
  Table table{{"Setting", "Default", "Unit", "Description"}};
  for (const config::SettingInfo& setting : all) {
    table.push_back({setting.key, config::to_inline_yaml(setting.value), setting.unit,
                     fmt::format("{}. Takes {}.", setting.description, setting.allowed)});
  }
  return table;
}

Table stats() {
  Table table{{"Statistic", "Unit", "Description"}};
  for (const simulation::StatisticInfo& statistic : simulation::statistic_catalogue()) {
    table.push_back({statistic.name, statistic.unit, statistic.description});
  }
  return table;
}

void print_aligned(const Table& table) {
  std::vector<std::size_t> widths(table[0].size() - 1);
  for (const Row& row : table) {
    for (std::size_t column = 0; column < widths.size(); ++column) {
      widths[column] = std::max(widths[column], std::min(row[column].size(), kWidestColumn));
    }
  }
  for (const Row& row : table) {
    for (std::size_t column = 0; column < widths.size(); ++column) {
      fmt::print("{:{}}  ", row[column], widths[column]);
    }
    fmt::print("{}\n", row.back());
  }
}

void print_markdown(Table table) {
  for (std::size_t row = 1; row < table.size(); ++row) table[row][0] = "`" + table[row][0] + "`";
  table.insert(table.begin() + 1, Row(table[0].size(), "---"));
  for (const Row& row : table) {
    for (const std::string& cell : row) fmt::print("| {} ", cell);
    fmt::print("|\n");
  }
}

int list(const Arguments& arguments) {
  constexpr std::pair<std::string_view, Table (*)()> kTopics[] = {{"cpus", cpus},
                                                                  {"events", events},
                                                                  {"filters", filters},
                                                                  {"settings", settings},
                                                                  {"stats", stats}};
  const std::string wanted = arguments.operands.empty() ? "" : arguments.only_operand("topic");
  bool printed = false;
  for (const auto& [topic, table] : kTopics) {
    if (!wanted.empty() && !config::same_name(topic, wanted)) continue;
    if (printed) fmt::print("\n");
    arguments.has("markdown") ? print_markdown(table()) : print_aligned(table());
    printed = true;
  }
  if (!printed) {
    throw Error("list takes cpus, events, filters, settings or stats, but got " +
                config::shown(wanted));
  }
  return 0;
}

}  // namespace

Command list_command() {
  return {.name = "list",
          .operands = "[cpus|events|filters|settings|stats]",
          .summary = "Show the CPU presets, events, filters, settings and statistics",
          .flags = {{"markdown", 0, "", "Print Markdown tables"}},
          .examples =
              "  lbrsim list cpus\n"
              "  lbrsim list settings | grep '^lbr'\n",
          .execute = list};
}

}  // namespace lbrsim::cli
