#include "app/study/tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

namespace lbrsim::study {
namespace {

using Row = Table::Row;

Row& operator+=(Row& row, const Row& more) {
  row.insert(row.end(), more.begin(), more.end());
  return row;
}

Row axis_keys(const Study& study) {
  Row keys;
  for (const Axis& axis : study.axes) keys.push_back(axis.key);
  return keys;
}

Row point_labels(const Study& study, const Point& point) {
  Row labels{study.workloads[point.subject->workload], std::to_string(point.seed)};
  return labels += study.values(point.subject->design);
}

// A spreadsheet takes a cell for a formula by its first character, and for text after an
// apostrophe.
std::string csv_text(const std::string& text) {
  const std::size_t first = text.find_first_not_of(' ');
  const bool could_be_formula =
      first != std::string::npos && text.find_first_of("=+-@\t\r\n") == first;
  const std::string cell = could_be_formula ? "'" + text : text;
  if (cell.find_first_of(",;\"\t\r\n") == std::string::npos) return cell;
  std::string quoted = "\"";
  for (const char c : cell) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

Row csv_texts(Row row) {
  std::transform(row.begin(), row.end(), row.begin(), csv_text);
  return row;
}

// In characters, of which UTF-8 spreads some over several bytes.
std::size_t width_of(const std::string& text) {
  return std::count_if(text.begin(), text.end(), [](char c) { return (c & 0xc0) != 0x80; });
}

}  // namespace

std::string to_csv(const Study& study, std::span<const Point> points) {
  Row measures;
  for (const auto& measure : measure_catalogue()) {
    if (!study.sweeps(measure.name)) measures.push_back(measure.name);
  }
  Row header{"workload", "seed"};
  header += csv_texts(axis_keys(study));
  header += measures;
  header += {"status", "note", "folder"};

  std::string csv = fmt::format("{}\n", fmt::join(header, ","));
  for (const Point& point : points) {
    Row row = csv_texts(point_labels(study, point));
    const auto& cells = point.outcome.measures.cells;
    for (const std::string& name : measures)
      row.push_back(cells.contains(name) ? cells.at(name) : "");
    row += point.failed() ? Row{"failed", csv_text(point.outcome.failure)}
                          : Row{"ok", csv_text(point.warning)};
    row.push_back(point.outcome.folder);
    csv += fmt::format("{}\n", fmt::join(row, ","));
  }
  return csv;
}

std::string Table::to_text() const {
  std::vector<Row> lines{header};
  lines.insert(lines.end(), rows.begin(), rows.end());
  std::vector<std::size_t> widths(header.size());
  for (const Row& line : lines) {
    for (std::size_t i = 0; i < line.size(); ++i)
      widths[i] = std::max(widths[i], width_of(line[i]));
  }
  std::string text;
  for (Row& line : lines) {
    for (std::size_t i = 0; i < line.size(); ++i) {
      line[i].insert(i < label_columns ? line[i].size() : 0, widths[i] - width_of(line[i]), ' ');
    }
    text += fmt::format("{}", fmt::join(line, "  "));
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  for (const std::string& footnote : footnotes) text += footnote + '\n';
  return text;
}

std::vector<std::string> headline_measures(const Study& study, std::span<const CaseSummary> cases) {
  Row wanted{kSampleCount, kEdgeOverlap, kCompleteStacks, kOverhead, kSlowdown};
  for (const Target& target : study.targets) wanted.push_back(target.measure);
  wanted += study.shown;
  const auto has_budget = [](const Case& each) { return each.config.sampling.overhead_budget > 0; };
  if (std::any_of(study.cases.begin(), study.cases.end(), has_budget)) wanted.push_back(kPeriod);
  wanted.push_back(kStorageBits);

  Row measures;
  for (const std::string& name : wanted) {
    const auto has_it = [&](const CaseSummary& each) { return each.estimates.contains(name); };
    if (std::count(measures.begin(), measures.end(), name) == 0 &&
        std::any_of(cases.begin(), cases.end(), has_it)) {
      measures.push_back(name);
    }
  }
  return measures;
}

Table summary_table(const Study& study, std::span<const CaseSummary> cases) {
  const Row measures = headline_measures(study, cases);
  Table table{{"workload"}};
  table.header += axis_keys(study);
  table.label_columns = table.header.size();
  for (const std::string& name : measures) {
    // Where the group is plain from the rest of the name, it only widens the table.
    const bool is_plain = name.starts_with("accuracy.") || name.starts_with("cost.");
    table.header.push_back(is_plain ? name.substr(name.find('.') + 1) : name);
  }
  table.header.emplace_back();

  for (const CaseSummary& summary : cases) {
    Row& row = table.rows.emplace_back(Row{study.workloads[summary.subject->workload]});
    row += study.values(summary.subject->design);
    for (const std::string& name : measures) {
      const auto found = summary.estimates.find(name);
      if (found == summary.estimates.end()) {
        row.emplace_back("-");
      } else if (name == kSampleCount || name == kPeriod) {
        row.push_back(fmt::format("{:.0f}", found->second.mean));
      } else {
        row.push_back(rounded(found->second));
      }
    }
    row.emplace_back(summary.failed ? "failed" : summary.too_few_samples ? "*" : "");
  }

  if (const std::size_t seeds = study.cases.front().seeds.size(); seeds > 1) {
    table.footnotes.push_back(
        fmt::format("Means of {} seeds, ± their 95% confidence interval.", seeds));
  }
  if (std::any_of(cases.begin(), cases.end(), std::mem_fn(&CaseSummary::too_few_samples))) {
    table.footnotes.push_back(fmt::format(
        "* Warning: too few samples to judge (under {}). Lengthen the run or shorten the period.",
        simulation::kEnoughSamples));
  }
  return table;
}

Table plan_table(const Study& study, std::span<const Point> points) {
  Table table{{"workload", "seed"}};
  table.header += axis_keys(study);
  table.header.emplace_back("state");
  table.label_columns = table.header.size();
  for (const Point& point : points) {
    table.rows.push_back(point_labels(study, point));
    table.rows.back().emplace_back(point.finished ? "finished" : "to run");
  }
  return table;
}

std::vector<std::string> failures(const Study& study, std::span<const Point> points) {
  std::vector<std::string> lines;
  for (const Point& point : points) {
    if (!point.failed()) continue;
    lines.push_back(fmt::format("{}, seed {}: {} (see {})", study.case_name(*point.subject),
                                point.seed, point.outcome.failure, point.outcome.folder));
  }
  return lines;
}

}  // namespace lbrsim::study
