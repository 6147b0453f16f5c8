// The installed product, used from outside the checkout.
#include <gmock/gmock.h>

#include "tests/support/clone.hpp"
#include "tests/support/files.hpp"
#include "tests/support/process.hpp"
#include "tests/support/results.hpp"

namespace lbrsim::test {
namespace {

using testing::HasSubstr;

void expect_to_serve_another_platform(const std::string& prefix) {
  const Scratch build;
  run_ok({"cmake", "-S", prefix + "/share/doc/lbrsim/examples/lbr_alone", "-B", build.path(), "-G",
          "Ninja", "-DCMAKE_PREFIX_PATH=" + prefix});
  run_ok({"cmake", "--build", build.path()});
  EXPECT_THAT(run_ok({build.path("lbr_alone")}).out,
              testing::EndsWith("6000 -> 6080\n5000 -> 5080\n4000 -> 4080\n3000 -> 3080\n"));
}

void expect_to_run_its_studies(const std::string& prefix) {
  const Scratch scratch;
  const RunOptions elsewhere{.directory = scratch.path()};
  const std::string lbrsim = prefix + "/bin/lbrsim";
  const std::string configs = prefix + "/share/lbrsim/configs";
  const Command find{"find", configs + "/studies", configs + "/experiments", "-type", "f"};
  for (const std::string& study : split(run_ok(find).out, '\n')) {
    EXPECT_EQ(run({lbrsim, "sweep", study, "--dry-run"}, elsewhere).status, 0) << study;
  }

  run_ok({lbrsim, "sweep", configs + "/experiments/zero_length_calls.yaml", "-o", "out"},
         elsewhere);
  const std::vector<Stats> rows = Stats::read_rows(scratch.path("out/results.csv"));
  EXPECT_FALSE(rows.empty());
  for (const Stats& row : rows) EXPECT_EQ(row.count("branches.zero_length_calls"), 100'000U);
  EXPECT_THAT(read_file(scratch.path("out/report.html")), HasSubstr("Chart.js"));
}

TEST(Package, InstalledOrAsADebItWorksWithTheCheckoutGone) {
  const Scratch scratch;
  {
    const Scratch checkout;
    clone_project(checkout.path());
    run_ok({checkout.path("scripts/build"), "lbrsim", "workloads"});
    run_ok({"cmake", "--install", checkout.path("build"), "--prefix", scratch.path("installed")});
    run_ok({"cpack", "--config", checkout.path("build/CPackConfig.cmake"), "-B", scratch.path(),
            "-D", "CPACK_DEBIAN_FILE_NAME=lbrsim.deb"});
  }
  EXPECT_THAT(run_ok({"dpkg-deb", "--field", scratch.path("lbrsim.deb"), "Depends"}).out,
              testing::AllOf(HasSubstr("libsystemc"), HasSubstr("libzydis"),
                             HasSubstr("libyaml-cpp"), HasSubstr("libelf")));
  run_ok({"dpkg-deb", "--extract", scratch.path("lbrsim.deb"), scratch.path("unpacked")});

  for (const std::string prefix : {"installed", "unpacked/usr"}) {
    SCOPED_TRACE(prefix);
    expect_to_run_its_studies(scratch.path(prefix));
    expect_to_serve_another_platform(scratch.path(prefix));
  }
}

}  // namespace
}  // namespace lbrsim::test
