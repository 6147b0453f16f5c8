// Intervals and the recommendation, on figures made up for the purpose.
#include <gmock/gmock.h>

#include <cmath>

#include "app/study/summary.hpp"
#include "app/study/verdict.hpp"

namespace lbrsim::study {
namespace {

using testing::Contains;
using testing::HasSubstr;

TEST(Estimate, MarginFollowsTheTableOfStudentsT) {
  for (const auto& [count, t] :
       {std::pair{2, 12.706}, {4, 3.182}, {10, 2.262}, {12, 2.201}, {26, 2.060}, {100, 1.984}}) {
    std::vector<double> values(count / 2, 4.0);
    values.resize(count, 6.0);
    const Estimate estimate = Estimate::of(values);
    EXPECT_DOUBLE_EQ(estimate.mean, 5);
    // Every value is 1 from the mean, so the standard error is 1 / sqrt(count - 1).
    EXPECT_NEAR(estimate.margin * std::sqrt(count - 1), t, 0.001) << count;
  }
}

TEST(Estimate, EqualValuesAreExact) {
  const Estimate estimate = Estimate::of(std::vector{0.1, 0.1, 0.1});
  EXPECT_EQ(estimate.mean, 0.1);
  EXPECT_EQ(estimate.margin, 0);
}

// Workloads `easy` and `hard` at depths 64, 16 and 32, so that the cheapest is not the first.
class Judge : public testing::Test {
 protected:
  Judge() {
    study_.workloads = {"easy", "hard"};
    study_.axes = {{"lbr.depth", "", {"64", "16", "32"}}};
    study_.targets = {{kEdgeOverlap, true, false, 0.9}, {kOverhead, false, false, 0.5}};
    for (std::size_t i = 0; i < 6; ++i) study_.cases.push_back({i / 3, i % 3, {}, {1, 2, 3}});
    for (const Case& each : study_.cases) {
      const double depth = std::stod(study_.values(each.design)[0]);
      cases_.push_back(
          {&each,
           {{kEdgeOverlap, {0.99}}, {kOverhead, {depth / 200}}, {kStorageBits, {depth * 192}}}});
    }
  }

  CaseSummary& hard(int depth) { return cases_[depth == 64 ? 3 : depth == 16 ? 4 : 5]; }
  Verdict verdict() const { return judge(study_, cases_).value(); }

  Study study_;
  std::vector<CaseSummary> cases_;
};

TEST_F(Judge, NamesTheCheapestDesignThatSuitsEveryWorkload) {
  EXPECT_EQ(verdict().headline, "Recommendation: lbr.depth=16");
  hard(16).estimates[kEdgeOverlap] = {0.85};
  hard(32).estimates[kEdgeOverlap] = {0.93};
  EXPECT_EQ(verdict().headline, "Recommendation: lbr.depth=32");
  EXPECT_THAT(verdict().reasons, Contains("Binding workload: hard"));
  EXPECT_THAT(verdict().reasons, Contains(HasSubstr("lbr.depth=16, misses")));
}

TEST_F(Judge, HoldsTheWorseEndOfTheIntervalToTheTarget) {
  hard(16).estimates[kEdgeOverlap] = {0.92, 0.03};
  hard(32).estimates[kOverhead] = {0.48, 0.03};
  EXPECT_EQ(verdict().headline, "Recommendation: lbr.depth=64");
}

TEST_F(Judge, SaysWhenACheaperDesignIsTooCloseToCall) {
  hard(16).estimates[kEdgeOverlap] = {0.88, 0.03};
  EXPECT_THAT(verdict().reasons, Contains(HasSubstr("lbr.depth=16 is too close to call")));

  hard(16).estimates[kEdgeOverlap] = {0.86, 0.03};
  hard(64).estimates[kEdgeOverlap] = {0.88, 0.03};
  EXPECT_THAT(verdict().reasons, testing::Not(Contains(HasSubstr("too close to call"))));
}

TEST_F(Judge, OnlyAStrictTargetRefusesItsLimit) {
  hard(16).estimates[kEdgeOverlap] = {0.9};
  EXPECT_EQ(verdict().headline, "Recommendation: lbr.depth=16");
  study_.targets[0].is_strict = true;
  EXPECT_EQ(verdict().headline, "Recommendation: lbr.depth=32");
}

TEST_F(Judge, BreaksATieInStorageByOverhead) {
  for (CaseSummary& each : cases_) each.estimates[kStorageBits] = {1000};
  hard(16).estimates[kOverhead] = {0.4};
  EXPECT_EQ(verdict().headline, "Recommendation: lbr.depth=32");
}

TEST_F(Judge, ShowsTheNearestWhenNoneSuits) {
  hard(16).estimates[kEdgeOverlap] = {0.7};
  hard(32).estimates[kEdgeOverlap] = {0.88};
  hard(64).estimates[kOverhead] = {0.6};
  EXPECT_FALSE(verdict().met);
  EXPECT_EQ(verdict().headline, "No design meets the targets. The nearest is lbr.depth=32");
}

TEST_F(Judge, NeverRecommendsWhatFailedOrWasNotMeasured) {
  hard(16).failed = true;
  hard(16).estimates.clear();
  hard(32).estimates.erase(kOverhead);
  EXPECT_EQ(verdict().headline, "Recommendation: lbr.depth=64");
  EXPECT_THAT(verdict().reasons, Contains(HasSubstr("1 of 3 designs had a failed run")));
}

}  // namespace
}  // namespace lbrsim::study
