// Runs the `sh` blocks of each page in order, in a folder that looks like the checkout. A block
// after "Save this as `NAME`" becomes that file. Blocks marked `bash` build, install or benchmark,
// and are left to CI's own steps and to the package test.
#include <gtest/gtest.h>

#include <algorithm>

#include "tests/support/files.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/process.hpp"

namespace lbrsim::test {
namespace {

std::vector<std::string> pages_with(const std::string& pattern) {
  return split(run_ok({"grep", "-rlE", "--include=*.md", pattern, "README.md", "docs"},
                      {.directory = source_path("")})
                   .out,
               '\n');
}

std::string script_of(const std::string& page, const Scratch& scratch) {
  const std::string kSaveAs = "Save this as `";
  std::string script;
  std::string file_name;
  std::string language;
  std::string block;
  for (const std::string& line : split(read_file(source_path(page)), '\n')) {
    if (line == "```") {
      if (!file_name.empty()) scratch.write(file_name, block);
      if (language == "sh") script += block;
      file_name.clear();
    } else if (line.starts_with("```")) {
      language = line.substr(3);
      block.clear();
    } else if (const auto at = line.find(kSaveAs); at != std::string::npos) {
      file_name = split(line.substr(at + kSaveAs.size()), '`').front();
    } else {
      block += line + '\n';
    }
  }
  return script;
}

class Page : public testing::TestWithParam<std::string> {};

TEST_P(Page, ItsCommandsWork) {
  const Scratch scratch;
  run_ok({"ln", "-s", build_path(""), scratch.path("build")});
  run_ok({"cp", "-r", source_path("configs"), scratch.path()});
  const std::string script = script_of(GetParam(), scratch);
  ASSERT_NE(script, "");
  const Outcome outcome = run({"env", "HOME=" + scratch.path(), "bash", "-ex", "-o", "pipefail",
                               "-c", "PATH=$PWD/build:$PATH\n" + script},
                              {.directory = scratch.path()});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
}

INSTANTIATE_TEST_SUITE_P(Docs, Page, testing::ValuesIn(pages_with("^```sh$")),
                         [](const auto& page) {
                           std::string name = page.param;
                           std::replace_if(
                               name.begin(), name.end(),
                               [](char c) { return std::isalnum(c) == 0; }, '_');
                           return name;
                         });

TEST(Docs, EachLinkLeadsToAFile) {
  for (const std::string& page : pages_with(R"(\]\([^#h])")) {
    const std::string folder = source_path(page.substr(0, page.find('/') + 1));
    const Command links{"grep", "-oP", R"(\]\(\K(?!http)[^)#]+)", source_path(page)};
    for (const std::string& link : split(run_ok(links).out, '\n')) {
      EXPECT_TRUE(exists(folder + "/" + link)) << page << " links to " << link;
    }
  }
}

}  // namespace
}  // namespace lbrsim::test
