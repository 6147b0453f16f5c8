// The two tables hold what Linux 6.12.122 does, from running its functions against stub registers
// and memory. docs/driver.md describes their columns.
#include <gtest/gtest.h>

#include <cstring>
#include <map>

#include "app/config/layers.hpp"
#include "models/kernel/driver/plan.hpp"
#include "tests/support/files.hpp"
#include "tests/support/paths.hpp"

namespace lbrsim::test {
namespace {

using namespace kernel;

struct Row {
  std::string line;
  std::map<std::string, std::string> cells;

  const std::string& operator[](const std::string& column) const { return cells.at(column); }
  u64 number(const std::string& column) const { return std::stoull(cells.at(column), nullptr, 0); }
};

std::vector<Row> read_table(const std::string& name) {
  std::string text = read_file(source_path("tests/models/kernel/" + name));
  std::erase(text, '\r');
  const std::vector<std::string> lines = split(text, '\n');
  const std::vector<std::string> columns = split(lines.front(), ',');
  std::vector<Row> rows;
  for (auto line = lines.begin() + 1; line != lines.end(); ++line) {
    const std::vector<std::string> cells = split(*line + ",", ',');
    Row& row = rows.emplace_back(Row{*line});
    for (std::size_t index = 0; index < columns.size(); ++index) {
      row.cells[columns[index]] = cells.at(index);
    }
  }
  return rows;
}

LbrDesign design_of_preset(const std::string& cpu) {
  config::Layers layers;
  layers.add_assignment("cpu=" + cpu);
  return layers.resolve().machine.lbr.design();
}

SamplingRequest request_of(const Row& row) {
  const auto counts = [&](char level) {
    return row["event_levels"].find(level) != std::string::npos;
  };
  return {.count_user = counts('u'),
          .count_kernel = counts('k'),
          .count_hypervisor = counts('h'),
          .privileged = row["privileged"] == "1",
          .period = 1000,
          .branch_filter = row.number("sample_type"),
          .faults = fault::kCoarseCallFilter};  // Linux still has this one.
}

std::string register_name(const LbrDesign& design, const driver::Plan& plan) {
  if (!plan.has_filter_register) return "none";
  if (design.format == LbrFormat::architectural) return "LBR_CTL";
  return design.format == LbrFormat::amd ? "AMD_LBR_SELECT" : "LBR_SELECT";
}

void expect_plan(const Row& row, const LbrDesign& design) {
  const driver::Plan plan = driver::make_plan(design, request_of(row));
  const std::map<std::string, int> errors{
      {"ok", 0}, {"EINVAL", EINVAL}, {"EACCES", EACCES}, {"EOPNOTSUPP", EOPNOTSUPP}};
  ASSERT_EQ(plan.refusal.error, errors.at(row["result"]));
  if (plan.refusal.error != 0) {
    EXPECT_GT(std::strlen(plan.refusal.reason), 0);
    EXPECT_LT(std::strlen(plan.refusal.reason), sizeof DriverReport::reason);
    return;
  }
  EXPECT_EQ(plan.branch_filter, row.number("effective_sample_type"));
  ASSERT_EQ(register_name(design, plan), row["hw_register"]);
  EXPECT_EQ(plan.filter_register, plan.has_filter_register ? row.number("hw_value") : 0);
  EXPECT_EQ(plan.debug_control, row.number("debugctl"));
  EXPECT_EQ(plan.skips_info, row["skip_info"] == "1");
  EXPECT_EQ(plan.software_filter.wanted, row.number("sw_mask_hex"));
  EXPECT_EQ(plan.runs_software_filter, row["sw_filter_runs"] == "1");
}

TEST(Driver, SetsUpEveryFilterOnEveryPresetAsLinuxDoes) {
  const std::vector<Row> rows = read_table("filter-setup.csv");
  std::map<std::string, LbrDesign> designs;
  for (const Row& row : rows) {
    SCOPED_TRACE(row.line);
    if (!designs.contains(row["cpu"])) designs[row["cpu"]] = design_of_preset(row["cpu"]);
    expect_plan(row, designs[row["cpu"]]);
  }
  EXPECT_EQ(rows.size(), 1420);
  EXPECT_EQ(designs.size(), 15);
}

// Each half of the address space has the instruction at the start of every page.
std::string instruction_in_hex;

bool read_instruction(u64 address, u8* byte) {
  const std::size_t digit = 2 * (address % 4096);
  *byte = digit < instruction_in_hex.size()
              ? std::stoi(instruction_in_hex.substr(digit, 2), nullptr, 16)
              : 0x90;
  return true;
}

bool read_nothing(u64, u8*) { return false; }

TEST(Driver, ClassifiesEveryBranchAsLinuxDoes) {
  const auto address = [](const std::string& half) -> u64 {
    return half == "kernel" ? 0xFFFF'FFFF'8100'0000 : 0x40'1000;
  };
  const std::vector<Row> rows = read_table("branch-classes.csv");
  for (const Row& row : rows) {
    SCOPED_TRACE(row.line);
    instruction_in_hex = row["bytes"];
    const u32 found =
        driver::classify({address(row["from_priv"]), address(row["to_priv"]),
                          row["tsx_abort"] == "1" ? entry_flags::kAborted : 0},
                         row["text_readable"] == "1" ? read_instruction : read_nothing);
    if (row["note"] == "vex_opcode_alias") {
      // Linux takes these for branches, and we do not.
      EXPECT_TRUE(found == 0 || driver::common_type(found) == driver::BranchType::interrupt);
      continue;
    }
    EXPECT_EQ(found, row.number("x86_mask"));
    const std::map<std::string, int> types{
        {"UNKNOWN", 0}, {"COND", 1},    {"UNCOND", 2}, {"IND", 3},   {"CALL", 4}, {"IND_CALL", 5},
        {"RET", 6},     {"SYSCALL", 7}, {"SYSRET", 8}, {"ERET", 11}, {"IRQ", 12}};
    EXPECT_EQ(static_cast<int>(driver::common_type(found)),
              types.at(row["perf_type"].substr(std::strlen("PERF_BR_"))));
  }
  EXPECT_EQ(rows.size(), 478);
}

}  // namespace
}  // namespace lbrsim::test
