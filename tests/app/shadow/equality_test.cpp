// One pass against the real driver, entry for entry, over random designs.
#include <gtest/gtest.h>

#include <cstdlib>
#include <deque>

#include "app/simulation/console.hpp"
#include "app/simulation/one_pass.hpp"
#include "app/simulation/run.hpp"
#include "app/simulation/setups.hpp"
#include "common/error.hpp"
#include "tests/app/shadow/designs.hpp"
#include "tests/support/files.hpp"
#include "tests/support/paths.hpp"

namespace lbrsim::test {
namespace {

using simulation::OnePass;

// Each sample as its thread and period, then the source, target and flags of each entry. Cycles
// and predictions are left out, as the handler itself changes them.
struct Samples : score::SampleSink {
  void add(const perf::Sample& sample, const score::Evidence& evidence) override {
    std::vector<u64>& words =
        all.emplace_back(std::vector{u64{sample.header.tid}, sample.header.period});
    for (const auto& [from, to, flags] : sample.entries) {
      words.insert(words.end(), {from, to, flags >> perf::entry_flags::kTypeShift});
    }
    if (score) score->add(sample, evidence);
  }

  std::vector<std::vector<u64>> all;
  std::optional<score::Score> score;
};

struct Workload {
  std::string name;
  std::vector<std::string> tasks;
  Assignments settings;
};

std::ostream& operator<<(std::ostream& out, const Workload& workload) {
  return out << workload.name;
}

std::string task(const std::string& words) { return "command: " + workload_path(words); }

const Workload kWorkloads[] = {
    {"EveryKindOfBranch", {task("branch_kinds rounds=4000")}},
    {"DeepStacks", {task("recursion rounds=30")}},
    {"Untimed", {task("branch_kinds rounds=4000")}, {"core.model=functional"}},
    {"AfterAWarmUp", {task("interpreter rounds=60")}, {"simulation.warmup=50000"}},
    {"TwoTasksAndABystander",
     {task("ping_pong rounds=40 branches=700 depth=3"),
      task("ping_pong_high rounds=60 branches=90"),
      task("ping_pong rounds=30 branches=50") + ", sampled: false"}},
    {"TheWholeCpu",
     {task("ping_pong rounds=40 branches=700 depth=3"),
      task("ping_pong_high rounds=60 branches=90") + ", sampled: false"},
     {"sampling.scope=cpu"}},
    {"ForkExecAndSleep", {"command: [sh, -c, 'echo x | cat; sleep 0.001']"}},
};

class Equality : public testing::TestWithParam<Workload> {
 protected:
  // The same designs each time. Each takes the next of `changes` in turn.
  void choose_designs(const std::vector<Assignments>& changes = {{}}) {
    points_.clear();
    names_.clear();
    const char* wanted = std::getenv("LBRSIM_DESIGNS");
    std::seed_seq seed(GetParam().name.begin(), GetParam().name.end());
    std::mt19937_64 random(seed);
    while (points_.size() < (wanted != nullptr ? std::stoul(wanted) : 16)) {
      Assignments design = random_design(random);
      design.insert(design.end(), GetParam().settings.begin(), GetParam().settings.end());
      const Assignments& change = changes[points_.size() % changes.size()];
      design.insert(design.end(), change.begin(), change.end());
      try {
        points_.push_back({config_of(GetParam().tasks, design)});
        names_.push_back(testing::PrintToString(design));
      } catch (const Error&) {
        // Many combinations make no sense.
      }
    }
  }

  std::vector<OnePass::Point> points_;
  std::vector<std::string> names_;
};

void expect_same_results(const score::Statistics& shadow, const score::Statistics& driver) {
  EXPECT_EQ(shadow.samples.count, driver.samples.count);
  EXPECT_EQ(shadow.samples.foreign_entries, driver.samples.foreign_entries);
  EXPECT_EQ(shadow.accuracy.edge_overlap, driver.accuracy.edge_overlap);
  EXPECT_EQ(shadow.accuracy.block_overlap, driver.accuracy.block_overlap);
  EXPECT_EQ(shadow.accuracy.path_overlap, driver.accuracy.path_overlap);
  EXPECT_EQ(shadow.accuracy.complete_stacks, driver.accuracy.complete_stacks);
  EXPECT_EQ(shadow.accuracy.stitched_context_overlap, driver.accuracy.stitched_context_overlap);
  EXPECT_EQ(shadow.stacks.lost, driver.stacks.lost);
  EXPECT_EQ(shadow.cost.interrupts, driver.cost.interrupts);
  EXPECT_EQ(shadow.cost.switches, driver.cost.switches);
}

TEST_P(Equality, OnePassGivesTheDriversSamples) {
  choose_designs();
  const Scratch scratch;
  const config::RunConfig unsampled = simulation::without_sampling(points_.front().config);
  OnePass pass(unsampled, points_, scratch.path());
  ASSERT_EQ(pass.run().exit_status, 0);
  std::deque<Samples> shadows(points_.size());
  std::vector<simulation::PointResult> results(points_.size());
  pass.evaluate([&](std::size_t index, const auto& result) { results[index] = result; },
                [&](std::size_t index) { return &shadows[index]; });

  std::size_t exact = 0;
  for (std::size_t index = 0; index < points_.size(); ++index) {
    SCOPED_TRACE(names_[index]);
    simulation::Console console(true);
    simulation::Run run(points_[index].config, console, simulation::Detail::full);
    Samples driver;
    driver.score.emplace(simulation::setup_of(points_[index].config, true));
    run.analysis().divert_samples(driver);
    run.execute();
    const score::Statistics real = driver.score->statistics(
        {run.analysis().truth(), perf::BranchFilter(points_[index].config.sampling_request())},
        run.analysis().cost());

    const score::Statistics& shadow = results[index].whole.analysis;
    // Fewer samples are mostly cold misses, and denser ones leave the pipeline no time to fill.
    // Foreign entries cost what the driver finds at their addresses.
    if (real.cost.overhead && real.samples.count >= 30 &&
        points_[index].config.sampling.period > 100 &&
        (results[index].estimate.empty() || real.samples.foreign_entries == 0)) {
      EXPECT_NEAR(*shadow.cost.overhead / *real.cost.overhead, 1, 0.1);
    }
    if (!results[index].estimate.empty()) continue;
    ++exact;
    ASSERT_GT(driver.all.size(), 0);
    const auto [ours, theirs] = std::ranges::mismatch(shadows[index].all, driver.all);
    EXPECT_EQ(shadows[index].all.size(), driver.all.size());
    if (ours != shadows[index].all.end() && theirs != driver.all.end()) {
      EXPECT_EQ(*ours, *theirs) << "sample " << theirs - driver.all.begin();
    }
    expect_same_results(shadow, real);
  }
  EXPECT_GT(exact, points_.size() / 3);
}

TEST_P(Equality, TranslationChangesNothingInOnePass) {
  const auto results_with = [&](const std::string& setting) {
    std::vector<Assignments> changes;
    for (const std::string event :
         {"cycles", "instructions", "branches", "branch-misses", "taken-branches"}) {
      changes.push_back({"sampling.event=" + event + ":u", setting});
    }
    // The functional model predicts nothing.
    if (GetParam().name == "Untimed") changes.erase(changes.begin() + 3);
    choose_designs(changes);
    const Scratch scratch;
    const config::RunConfig unsampled = simulation::without_sampling(points_.front().config);
    OnePass pass(unsampled, points_, scratch.path());
    EXPECT_EQ(pass.run().exit_status, 0);
    std::vector<std::string> results(points_.size());
    pass.evaluate([&](std::size_t index, const simulation::PointResult& result) {
      EXPECT_EQ(result.failure, "") << names_[index];
      results[index] = to_json(result.whole);
    });
    return results;
  };
  const auto interpreted = results_with("simulation.translate_after=0");
  const auto translated = results_with("simulation.translate_after=2");
  for (std::size_t index = 0; index < points_.size(); ++index) {
    EXPECT_EQ(translated[index], interpreted[index]) << names_[index];
  }
}

INSTANTIATE_TEST_SUITE_P(Shadows, Equality, testing::ValuesIn(kWorkloads),
                         [](const auto& info) { return info.param.name; });

}  // namespace
}  // namespace lbrsim::test
