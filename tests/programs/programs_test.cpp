// Debian's programs, against their native runs.
#include <filesystem>

#include "tests/support/perf.hpp"
#include "tests/support/recorder.hpp"

namespace lbrsim::test {
namespace {

class Programs : public Recorder {
 protected:
  std::string corpus() {
    std::string text;
    for (unsigned line = 0; line < 3000; ++line) {
      text += "word" + std::to_string(line * line % 211) + " " + std::to_string(line % 3) + "\n";
    }
    return folder.write("corpus.txt", text);
  }

  void expect_native_and_repeatable(const Command& program, int status = 0) {
    const Command flags{"-b", "-c", "20011", "--set", "os.timeslice=100000"};
    expect_as_native(program, flags, status);
    const auto samples = [&] {
      std::filesystem::remove(results.path("perf.data"));
      EXPECT_EQ(record(program, flags).status, status);
      return read_samples(results.path("perf.data"));
    };
    const std::vector<PerfSample> first = samples();
    EXPECT_GT(first.size(), 20);
    EXPECT_TRUE(samples() == first);
  }
};

TEST_F(Programs, Gzip) { expect_as_native({"gzip", "-9", "-c", corpus()}); }

TEST_F(Programs, Xz) { expect_as_native({"xz", "-1", "-c", corpus()}); }

TEST_F(Programs, Lua) {
  expect_as_native({"lua5.4", "-e", R"(
    local values = {}
    for i = 1, 2000 do values[i] = math.sin(i) * i end
    table.sort(values)
    print(values[1], string.format("%.3f", values[1000]), pcall(error, "caught")))"});
}

TEST_F(Programs, Sqlite) {
  expect_as_native({"sqlite3", "data.db", R"(
    create table squares as with recursive n(i) as (values(1) union all select i + 1 from n limit 500)
      select i, i * i % 97 as square from n;
    create index by_square on squares(square);
    select square, count(*), avg(i) from squares group by square limit 5;)"});
}

TEST_F(Programs, XzWithThreads) {
  expect_native_and_repeatable({"xz", "-1", "-T2", "--block-size=8000", "-c", corpus()});
}

TEST_F(Programs, Pipeline) {
  expect_native_and_repeatable({"sh", "-c", "cat " + corpus() + " | sort | uniq -c"});
}

TEST_F(Programs, BashWithTraps) {
  expect_native_and_repeatable({"bash", "-c", R"(
    trap 'echo got USR1' USR1
    trap 'echo leaving with $?' EXIT
    trap 'echo failed' ERR
    kill -USR1 $$
    (trap 'exit 5' TERM; kill -TERM $BASHPID; echo missed) &
    wait $!; echo child $?
    while read -r word; do echo "<$word>"; done < <(printf '%s\n' a b)
    yes | head -n 1; echo "${PIPESTATUS[@]}"
    exit 4)"},
                               4);
}

TEST_F(Programs, CppWithThreadsAndExceptions) {
  expect_native_and_repeatable({guest_path("bounded_queue")}, 3);
}

TEST_F(Programs, FileUtilities) {
  expect_as_native({"sh", "-ec", R"(
    mkdir -p tree/below; seq 50 >tree/numbers; ln -s ../numbers tree/below/link; chmod 640 tree/numbers
    cp -a tree copy; mv copy moved; touch -d 2020-02-02 moved/numbers
    tar czf all.tgz moved; rm -r moved; tar xf all.tgz; diff -r tree moved
    find moved -printf '%p %y %m\n' | sort; stat -c %y moved/numbers; ls -R tree
    sed -i 's/1/one/' tree/numbers; grep -rc one tree; awk '{ sum += $1 } END { print sum }' tree/numbers
    echo a b | xargs -n1 -P2 touch; timeout 0.05 sleep 100 || echo $?; realpath tree/below/link | tail -c 13)"},
                   functional);
}

}  // namespace
}  // namespace lbrsim::test
