// report.html in a real browser.
#include <gmock/gmock.h>
#include <unistd.h>

#include "tests/app/study/support/bench.hpp"

namespace lbrsim::test {
namespace {

using testing::HasSubstr;
using testing::Not;

std::size_t occurrences(const std::string& text, const std::string& part) {
  std::size_t count = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

TEST(Report, DrawsItsChartsOfflineAndKeepsNamesAsText) {
  const StudyBench bench(R"(
base:
  sampling: {period: 1009}
  tasks: [{command: ./loop_nest outer=2000}]
workloads:
  "</script><b id=injected>": {}
  '=1+2,"../x"': {sampling: {branch_filter: [call_stack, u]}, tasks: [{command: ./recursion rounds=20}]}
sweep: {lbr.depth: [8, 64], predictor.direction: [tage, bimodal]}
slowdown: false
targets: {cost.overhead: "<= 1000"}
)");
  bench.sweep_ok();
  EXPECT_EQ(bench.rows().back().text("workload"), R"('=1+2,"../x")");

  // Chromium's sandbox cannot start as root. No host name resolves, so nothing can be fetched.
  const Command browser =
      geteuid() == 0 ? Command{"chromium", "--no-sandbox"} : Command{"chromium"};
  const std::string page =
      run_ok(browser + Command{"--headless", "--disable-background-networking",
                               "--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server",
                               "--user-data-dir=" + bench.path("browser"), "--dump-dom",
                               "file://" + bench.path("out/report.html")})
          .out;
  EXPECT_THAT(page, HasSubstr("&lt;/script&gt;&lt;b id=injected&gt;"));
  EXPECT_THAT(page, Not(HasSubstr("id=\"injected\"")));
  ASSERT_GT(occurrences(page, "<canvas"), 0);
  EXPECT_LT(page.find("Recommendation: lbr.depth=8"), page.find("<canvas"));
  for (const std::string title : {"Edge overlap against lbr.depth", "Overhead against lbr.depth",
                                  "Edge overlap against overhead", "Call-stack coverage",
                                  "Overhead against predictor.direction"}) {
    EXPECT_EQ(occurrences(page, "<figcaption>" + title + "<"), 1) << title;
  }
  // Chart.js styles each canvas that it takes over.
  EXPECT_EQ(occurrences(page, "style=\"display: block;"), occurrences(page, "<canvas"));
}

}  // namespace
}  // namespace lbrsim::test
