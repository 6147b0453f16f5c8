#include <iostream>
#include <random>

#include "app/config/effective.hpp"
#include "tests/app/config/reading.hpp"
#include "tests/fuzz/fuzzing.hpp"
#include "tests/support/files.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/process.hpp"

namespace lbrsim::config {
namespace {

std::string mutated(std::string text, std::mt19937& random) {
  const std::vector<std::string> pieces = test::split(
      "[|]|{|}|,|: |- |\n|  |\t|\"|'|\\|&a |*a|<<: |!!|? |#|---\n|~|.|0|9|-|e99|\xFF|%|>", '|');
  for (auto edits = 1 + random() % 3; edits > 0; --edits) {
    const std::size_t at = random() % (text.size() + 1);
    switch (random() % 4) {
      case 0: text.erase(at, random() % 8); break;
      case 1: text.insert(at, text.substr(random() % (text.size() + 1), random() % 30)); break;
      case 2: text.insert(at, 1, static_cast<char>(random())); break;
      default: text.insert(at, pieces[random() % pieces.size()]);
    }
  }
  return text;
}

TEST(FuzzedConfig, AMutatedFileIsRefusedWithItsPlaceOrReadsBackTheSame) {
  const std::string original = test::read_file(test::source_path("tests/fuzz/by_hand.yaml"));
  const long rounds = test::fuzz_rounds(1000);
  std::mt19937 random(1);
  long accepted = 0;
  for (long round = 0; round < rounds; ++round) {
    const std::string text = mutated(original, random);
    std::string effective;
    const std::string error = error_of([&] { effective = effective_yaml(read(text)); });
    if (effective.empty()) {
      ASSERT_THAT(error, testing::StartsWith("run.yaml:")) << text;
    } else {
      ++accepted;
      ASSERT_EQ(effective_yaml(read(effective)), effective) << text;
    }
  }
  EXPECT_GT(accepted, rounds / 50);
  EXPECT_LT(accepted, rounds / 2);
}

TEST(FuzzedConfig, AMutatedStudyIsRefusedOrListed) {
  const std::string original = test::read_file(test::source_path("tests/fuzz/study.yaml"));
  const long rounds = test::fuzz_rounds(50);
  const test::Scratch folder;
  std::mt19937 random(1);
  long accepted = 0;
  for (long round = 0; round < rounds; ++round) {
    const std::string text = mutated(original, random);
    const test::Outcome outcome =
        test::run({test::lbrsim_path(), "sweep", "--dry-run", folder.write("study.yaml", text)},
                  {.directory = folder.path()});
    ASSERT_THAT(outcome.err, testing::Not(testing::ContainsRegex(test::kSanitizerReport))) << text;
    ASSERT_THAT(outcome.status, testing::AnyOf(0, 125, 126, 127)) << outcome.err << text;
    accepted += outcome.status == 0;
  }
  std::cout << accepted << " of " << rounds << " were accepted\n";
  EXPECT_GT(accepted, rounds / 50);
  EXPECT_LT(accepted, rounds / 2);
}

}  // namespace
}  // namespace lbrsim::config
