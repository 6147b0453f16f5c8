// The installed product, used from outside the checkout.
#include <gmock/gmock.h>

#include "tests/support/files.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/process.hpp"
#include "tests/support/results.hpp"

namespace lbrsim::test {
namespace {

using testing::HasSubstr;

TEST(Package, AnotherPlatformBuildsAgainstTheInstalledModules) {
  const Scratch scratch;
  run_ok({"cmake", "--install", build_path(""), "--prefix", scratch.path("prefix")});
  run_ok({"cmake", "-S", scratch.path("prefix/share/doc/lbrsim/examples/lbr_alone"), "-B",
          scratch.path("build"), "-G", "Ninja", "-DCMAKE_PREFIX_PATH=" + scratch.path("prefix")});
  run_ok({"cmake", "--build", scratch.path("build")});
  EXPECT_THAT(run_ok({scratch.path("build/lbr_alone")}).out,
              testing::EndsWith("6000 -> 6080\n5000 -> 5080\n4000 -> 4080\n3000 -> 3080\n"));
}

TEST(Package, TheDebianPackageNamesItsLibrariesAndRunsItsOwnStudies) {
  const Scratch scratch;
  run_ok({"cpack", "--config", build_path("CPackConfig.cmake"), "-B", scratch.path(), "-D",
          "CPACK_DEBIAN_FILE_NAME=lbrsim.deb"});
  EXPECT_THAT(run_ok({"dpkg-deb", "--field", scratch.path("lbrsim.deb"), "Depends"}).out,
              testing::AllOf(HasSubstr("libsystemc"), HasSubstr("libzydis"),
                             HasSubstr("libyaml-cpp"), HasSubstr("libelf")));
  run_ok({"dpkg-deb", "--extract", scratch.path("lbrsim.deb"), scratch.path("root")});

  const RunOptions elsewhere{.directory = scratch.path()};
  const std::string lbrsim = scratch.path("root/usr/bin/lbrsim");
  const std::string configs = scratch.path("root/usr/share/lbrsim/configs");
  for (const std::string& study :
       split(run_ok({"find", configs + "/studies", configs + "/experiments", "-type", "f"}).out,
             '\n')) {
    EXPECT_EQ(run({lbrsim, "sweep", study, "--dry-run"}, elsewhere).status, 0) << study;
  }

  run_ok({lbrsim, "sweep", configs + "/experiments/zero_length_calls.yaml", "-o", "out"},
         elsewhere);
  for (const Stats& row : Stats::read_rows(scratch.path("out/results.csv"))) {
    EXPECT_EQ(row.count("branches.zero_length_calls"), 100'000U);
  }
  EXPECT_THAT(read_file(scratch.path("out/report.html")), HasSubstr("Chart.js"));
  EXPECT_EQ(run({"grep", "-r", source_path(""), scratch.path("out")}).status, 1);
}

}  // namespace
}  // namespace lbrsim::test
