// Whole runs of lbrsim on hostile programs.
#include <elf.h>
#include <gmock/gmock.h>
#include <sys/stat.h>

#include <cstring>
#include <iostream>
#include <random>
#include <sstream>

#include "common/types.hpp"
#include "tests/fuzz/fuzzing.hpp"
#include "tests/support/files.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/process.hpp"

namespace lbrsim::test {
namespace {

using testing::ContainsRegex;
using testing::Not;

// Between them: each core model, and the driver's decoding of the guest's branches in software.
const Command kDesigns[] = {
    split("-c 2003 -j any,u,k,save_type", ' '),
    split("-c 5003 -e instructions:u --set core.model=functional --set isa.level=baseline", ' '),
    split("-c 3001 --cpu haswell --call-graph lbr --set core.model=in_order", ' '),
    split("-c 4001 --cpu zen4 -j any_call,any_ret,u -a --set os.timeslice=20000", ' '),
    split("-c 3001 --cpu core2 -j cond,u,k", ' '),
};

class FuzzedPrograms : public testing::Test {
 protected:
  // In a folder of its own, with a bound on the time and on the size of a file. Unless lbrsim
  // refuses the program, it must live to write the recording.
  static Outcome survive(const Command& program, long round, const Command& flags = {}) {
    const Scratch folder;
    const Scratch results;
    const Outcome outcome =
        run(split("timeout --signal=KILL 300 prlimit --fsize=100000000", ' ') +
                Command{lbrsim_path(), "record", "-q", "-o", results.path("perf.data"), "--stats",
                        results.path("stats.json")} +
                kDesigns[round % std::ssize(kDesigns)] + flags + Command{"--"} + program,
            {.directory = folder.path()});
    run({"chmod", "-R", "u+rwx", folder.path()});  // So that it can be removed.
    EXPECT_THAT(outcome.err, Not(ContainsRegex(kSanitizerReport)));
    EXPECT_TRUE(outcome.status == 126 || exists(results.path("perf.data")))
        << "round " << round << ", status " << outcome.status << ": " << outcome.err;
    return outcome;
  }

  // The guest prints how many attempts it made, and how many of them got somewhere.
  static void run_guest(const std::string& name, long runs, const std::string& rounds_each,
                        const Command& flags = {}) {
    long all_attempts = 0, all_successes = 0;
    for (long seed = 0; seed < runs && !HasFailure(); ++seed) {
      const Outcome outcome =
          survive({guest_path(name), std::to_string(seed), rounds_each}, seed, flags);
      EXPECT_EQ(outcome.status, 0) << "seed " << seed << ": " << outcome.err;
      long attempts = 0, successes = 0;
      std::istringstream(outcome.out) >> attempts >> successes;
      all_attempts += attempts;
      all_successes += successes;
    }
    std::cout << name << ": " << all_successes << " of " << all_attempts << " got somewhere\n";
    EXPECT_GT(all_successes, all_attempts / 50);
  }
};

TEST_F(FuzzedPrograms, RandomSystemCalls) {
  run_guest("random_calls", fuzz_rounds(5), "4",
            {"--set", "core.model=functional", "--set", "sampling.period=50021"});
}

TEST_F(FuzzedPrograms, RandomCode) { run_guest("random_code", fuzz_rounds(5), "30"); }

// Changes the headers and the notes that follow them, or the table of sections at the end.
std::string damaged(std::string elf, std::mt19937& random) {
  constexpr u64 kEdges[] = {0, 1, 0xFFF, 0x1000, 0xFFFF'FFFF, bit(42), bit(47), bit(63), ~u64{0}};
  Elf64_Ehdr header;
  std::memcpy(&header, elf.data(), sizeof header);
  const std::size_t front = header.e_phoff + header.e_phnum * sizeof(Elf64_Phdr) + 128;
  for (auto changes = 1 + random() % 6; changes > 0; --changes) {
    const std::size_t at = random() % 5 != 0
                               ? random() % front
                               : header.e_shoff + random() % (header.e_shnum * sizeof(Elf64_Shdr));
    if (random() % 2 == 0) {
      elf[at] = static_cast<char>(random());
    } else {
      std::memcpy(&elf[at - at % 8], &kEdges[random() % std::size(kEdges)], sizeof(u64));
    }
  }
  if (random() % 10 == 0) elf.resize(random() % elf.size());
  return elf;
}

TEST_F(FuzzedPrograms, DamagedElfFiles) {
  const std::string original = read_file("/bin/true");
  const long rounds = fuzz_rounds(20);
  const Scratch programs;
  std::mt19937 random(1);
  long refused = 0;
  for (long round = 0; round < rounds && !HasFailure(); ++round) {
    const std::string path = programs.write("program", damaged(original, random));
    chmod(path.c_str(), 0700);
    refused += survive({path}, round, {"--set", "simulation.max_instructions=3e5"}).status == 126;
  }
  std::cout << refused << " of " << rounds << " were refused\n";
  EXPECT_GT(refused, rounds / 10);
  EXPECT_LT(refused, rounds * 9 / 10);
}

}  // namespace
}  // namespace lbrsim::test
