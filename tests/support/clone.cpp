#include "tests/support/clone.hpp"

#include "tests/support/files.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/process.hpp"

namespace lbrsim::test {

void clone_project(const std::string& folder) {
  const Scratch origin;
  const Command git{"git", "--git-dir=" + origin.path(), "-c", "user.name=test",
                    "-c",  "user.email=test@localhost",  "-c", "commit.gpgSign=false"};
  const RunOptions checkout{.directory = source_path("")};
  run_ok({"git", "init", "--bare", origin.path()});
  run_ok(git + Command{"--work-tree=.", "add", "--all"}, checkout);
  run_ok(git + Command{"--work-tree=.", "commit", "--no-verify", "-m", "All files"}, checkout);
  run_ok({"git", "clone", "file://" + origin.path(), folder});
}

}  // namespace lbrsim::test
