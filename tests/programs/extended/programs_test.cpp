// Larger programs and other languages' runtimes, against their native runs.
#include "tests/support/recorder.hpp"

namespace lbrsim::test {
namespace {

class LargePrograms : public Recorder {
 protected:
  static std::string source(const std::string& name) {
    return source_path("tests/programs/extended/sources/" + name);
  }

  void expect_script_as_native(const std::string& script) {
    expect_as_native({"sh", "-ec", script}, functional);
  }

  const std::string built = folder.path("built");
};

TEST_F(LargePrograms, Python) {
  expect_as_native({"/usr/bin/python3", "-c", R"(
import hashlib, os, signal, subprocess, threading
totals = [0] * 3
def work(index): totals[index] = sum(i * index for i in range(20000))
threads = [threading.Thread(target=work, args=(index,)) for index in range(3)]
for thread in threads: thread.start()
for thread in threads: thread.join()
print(totals, hashlib.sha256(b"text").hexdigest(), 2 ** 0.5)
print(subprocess.run(["tr", "a-z", "A-Z"], input="text", capture_output=True, text=True))
signal.signal(signal.SIGUSR1, lambda number, frame: print("signal", number))
os.kill(os.getpid(), signal.SIGUSR1))"},
                   functional);
}

TEST_F(LargePrograms, Perl) {
  expect_as_native({"perl", "-MPOSIX", "-e", R"(
    my %count; $count{$_ % 7}++ for 1 .. 5000;
    print join(",", map { "$_=$count{$_}" } sort keys %count), floor(2.5), `echo child`;
    eval { local $SIG{ALRM} = sub { die "woken\n" }; alarm 1; sleep 100 }; print $@;
    if (my $pid = fork) { waitpid $pid, 0; print $? >> 8 } else { _exit 3 })"},
                   functional);
}

TEST_F(LargePrograms, Gcc) {
  expect_script_as_native("gcc -O2 -c " + source("workers.c") + "; cat workers.o");
}

TEST_F(LargePrograms, Clang) {
  expect_script_as_native("clang-19 -O2 -c " + source("workers.c") + "; cat workers.o");
}

TEST_F(LargePrograms, Make) {
  expect_script_as_native(R"(
    printf 'all: a b\n\tcat $^ >$@\na b:\n\t@echo made $@ >$@\n' >Makefile
    make -j2; make; cat all)");
}

TEST_F(LargePrograms, Git) {
  expect_script_as_native(R"(
    export GIT_CONFIG_GLOBAL=/dev/null GIT_AUTHOR_DATE='1600000000 +0000'
    export GIT_COMMITTER_DATE="$GIT_AUTHOR_DATE" EMAIL=test@invalid
    git init -q -b main first; cd first; git config user.name test
    seq 100 >file; git add file; git commit -m one; seq 2 101 >file; git commit -am two
    git clone -q --no-local . ../second; cd ../second; git log -p; git fsck; git status)");
}

TEST_F(LargePrograms, SqliteWithAWriteAheadLogAndASecondProcess) {
  expect_as_native({"sqlite3", "data.db", "pragma journal_mode = wal",
                    "create table t(x); insert into t values (1); begin; insert into t values (2)",
                    ".system sqlite3 data.db \"select sum(x) from t; insert into t values (4)\"",
                    "commit", ".system sqlite3 data.db \"insert into t values (8)\"",
                    "select sum(x) from t; pragma integrity_check"},
                   functional);
}

TEST_F(LargePrograms, StaticMusl) {
  run_ok({"musl-gcc", "-O2", "-static", source("workers.c"), "-o", built});
  expect_as_native({built});
}

TEST_F(LargePrograms, Rust) {
  run_ok({"/usr/bin/rustc", "-O", source("workers.rs"), "-o", built});
  expect_as_native({built});
}

TEST_F(LargePrograms, Go) {
  run_ok(
      {"env", "GOCACHE=" + folder.path("cache"), "go", "build", "-o", built, source("workers.go")});
  expect_as_native({built}, functional);
}

// grep -P compiles its pattern to machine code.
TEST_F(LargePrograms, JustInTimeCompiler) {
  expect_script_as_native(R"(seq 20000 | grep -P '^(\d)(\d)\d?\2\1$')");
}

}  // namespace
}  // namespace lbrsim::test
