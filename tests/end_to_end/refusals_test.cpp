// Requests that a design cannot meet.
#include <gtest/gtest.h>

#include "tests/end_to_end/recording.hpp"
#include "tests/support/paths.hpp"

namespace lbrsim::test {
namespace {

TEST(Refusals, NameTheCauseAndRunNothing) {
  const std::pair<const char*, const char*> cases[] = {
      {"-j stack,cond,u", "EINVAL"},
      {"--cpu sandybridge --call-graph lbr", "EOPNOTSUPP"},
      {"--cpu zen4 -j any,u,no_flags", "EOPNOTSUPP"},
      {"--cpu zen4 -j any,u,abort_tx", "EOPNOTSUPP"},
      {"-j any,k --set os.privileged=false", "EACCES"},
      {"-j any,u,hv --set os.privileged=false", "EACCES"},
      {"-j sideways", "sideways"},
      {"--set lbr.depth=0", "lbr.depth"},
      {"--set lbr.depth=1025", "lbr.depth"},
      {"--set driver.context_switch=tos_mark --cpu sapphirerapids", "tos_mark"},
      {"--set driver.context_switch=tos_mark --cpu zen4", "tos_mark"},
      {"--set driver.context_switch=tos_mark --call-graph lbr", "tos_mark"},
      {"--set driver.context_switch=tos_mark --set lbr.depth=24", "tos_mark"},
      {"--set core.model=functional -e branch-misses:u", "functional"},
  };
  for (const auto& [flags, cause] : cases) {
    SCOPED_TRACE(flags);
    const Scratch folder;
    const Outcome outcome = run(Command{lbrsim_path(), "record"} + split(flags, ' ') +
                                    Command{"--"} + workload("branch_kinds rounds=1200"),
                                {.directory = folder.path()});
    EXPECT_EQ(outcome.status, 125);
    EXPECT_NE(outcome.err.find(cause), std::string::npos) << outcome.err;
    EXPECT_EQ(outcome.out, "");
    EXPECT_FALSE(exists(folder.path("perf.data")));
  }
}

}  // namespace
}  // namespace lbrsim::test
