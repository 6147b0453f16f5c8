// Runs the `sh` blocks of each page in order, in a fresh clone. A page that uses no script gets the
// present build.
#include <gmock/gmock.h>

#include <algorithm>

#include "tests/support/clone.hpp"
#include "tests/support/files.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/process.hpp"

namespace lbrsim::test {
namespace {

std::vector<std::string> pages_with(const std::string& pattern) {
  return split(run({"grep", "-rlE", "--include=*.md", pattern, "README.md", "docs"},
                   {.directory = source_path("")})
                   .out,
               '\n');
}

// These would start this test again, or build everything a second time.
bool is_a_step_of_ci(const std::string& line) {
  const std::vector<std::string> steps = split(read_file(source_path(".ci/run")), '\n');
  return line.starts_with("scripts/") &&
         std::ranges::count(steps, line.substr(0, line.find("  "))) != 0;
}

// A block after "Save this as `NAME`" becomes a command that writes that file.
std::string script_of(const std::string& page) {
  const std::string kSaveAs = "Save this as `";
  std::string script;
  std::string file_name;
  std::string language;
  std::string block;
  for (const std::string& line : split(read_file(source_path(page)), '\n')) {
    if (line == "```") {
      if (!file_name.empty()) script += "cat >" + file_name + " <<'END'\n" + block + "END\n";
      if (language == "sh") script += block;
      file_name.clear();
    } else if (line.starts_with("```")) {
      language = line.substr(3);
      block.clear();
    } else if (const auto at = line.find(kSaveAs); at != std::string::npos) {
      file_name = split(line.substr(at + kSaveAs.size()), '`').front();
    } else if (language != "sh" || !is_a_step_of_ci(line)) {
      block += line + '\n';
    }
  }
  return script;
}

class Page : public testing::TestWithParam<std::string> {};

TEST_P(Page, ItsCommandsWork) {
  const Scratch scratch;
  const std::string script = script_of(GetParam());
  ASSERT_NE(script, "");
  clone_project(scratch.path());
  if (script.find("scripts/") == std::string::npos) {
    run_ok({"ln", "-s", build_path(""), scratch.path("build")});
  } else if (script.starts_with("lbrsim ")) {
    run_ok({scratch.path("scripts/build"), "lbrsim", "workloads"});
  }
  const Outcome outcome = run(
      {"bash", "-ex", "-o", "pipefail", "-c", "source tests/extended_docs/shortcuts.sh\n" + script},
      {.directory = scratch.path()});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
}

INSTANTIATE_TEST_SUITE_P(Docs, Page, testing::ValuesIn(pages_with("^```sh$")),
                         [](const auto& page) {
                           std::string name = page.param;
                           std::ranges::replace_if(
                               name, [](char c) { return std::isalnum(c) == 0; }, '_');
                           return name;
                         });

TEST(Docs, NoCommandStandsOutsideAnShBlock) {
  EXPECT_THAT(pages_with("^```(bash|shell|console)|^    (build/|scripts/|lbrsim |ctest |cmake )"),
              testing::IsEmpty());
}

TEST(Docs, EachLinkLeadsToAFile) {
  const std::vector<std::string> pages = pages_with(R"(\]\([^#h])");
  ASSERT_FALSE(pages.empty());
  for (const std::string& page : pages) {
    const std::string folder = source_path(page.substr(0, page.find('/') + 1));
    const Command links{"grep", "-oP", R"(\]\(\K(?!http)[^)#]+)", source_path(page)};
    for (const std::string& link : split(run_ok(links).out, '\n')) {
      EXPECT_TRUE(exists(folder + "/" + link)) << page << " links to " << link;
    }
  }
}

}  // namespace
}  // namespace lbrsim::test
