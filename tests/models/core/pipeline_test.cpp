// Cycles an iteration, against what the settings imply.
#include <gmock/gmock.h>

#include "common/error.hpp"
#include "isa/memory/physical_memory.hpp"
#include "models/core/timing_table.hpp"
#include "tests/models/core/bare_machine.hpp"

extern "C" const char add_chain[], short_multiply_chains[], multiply_chain[],
    independent_multiplies[], nops[], multiplies_cut_by_zeroing[], copy_chain[], store_and_reload[],
    independent_divides[], jumps[], pointer_chase[], independent_misses[], wrong_return[],
    msr_read[], far_apart_code[], jump_to_minus_one[];

namespace lbrsim::test {
namespace {

class Pipeline : public testing::Test {
 protected:
  u8& latency(std::string_view key) {
    const auto row = std::find_if(core::kTimings.begin(), core::kTimings.end(),
                                  [&](const auto& timing) { return timing.key == key; });
    return core.latencies.at(row - core::kTimings.begin());
  }

  u8& ports(core::Unit unit) { return core.ports[static_cast<unsigned>(unit)]; }

  double cycles(const char* loop) const { return cycles_per_iteration(config, loop); }

  // Round and round a ring of this many bytes, a line at a step.
  double chase(u64 bytes) const {
    return cycles_per_iteration(config, pointer_chase, bytes / 64, [&](isa::PhysicalMemory& ram) {
      for (u64 offset = 0; offset < bytes; offset += 64) {
        ram.write(kDataStart + offset, kDataStart + (offset + 64) % bytes);
      }
    });
  }

  static constexpr double kRounding = 0.02;
  platform::Config config;
  core::Config& core = config.core;
};

TEST_F(Pipeline, AChainTakesTheSumOfItsLatencies) {
  for (const u8 each : {1, 2, 7}) {
    latency("core.latency.alu") = each;
    latency("core.latency.multiply") = each + 2;
    EXPECT_NEAR(cycles(add_chain), 20 * each, kRounding);
    EXPECT_NEAR(cycles(multiply_chain), 10 * (each + 2), kRounding);
  }
}

TEST_F(Pipeline, TheNarrowestStageSetsThePace) {
  for (unsigned* stage : {&core.fetch_width, &core.width, &core.retire_width}) {
    for (const unsigned width : {1, 2, 3, 5, 6, 8}) {
      core.fetch_width = core.width = core.retire_width = 16;
      *stage = width;
      EXPECT_NEAR(cycles(nops), 48.0 / width, kRounding);
    }
  }
}

TEST_F(Pipeline, AnUnfusedBranchTakesASlotOfItsOwn) {
  core.fusion = false;
  EXPECT_NEAR(cycles(nops), 49.0 / 4, kRounding);
}

TEST_F(Pipeline, EachPortStartsOneMicroOpACycle) {
  for (const u8 mask : {0b10, 0b110, 0b1110}) {
    ports(core::Unit::multiply) = mask;
    EXPECT_NEAR(cycles(independent_multiplies), 12.0 / std::popcount(mask), kRounding);
  }
}

TEST_F(Pipeline, OnlyOutOfOrderDoesWorkPassAWaitingInstruction) {
  latency("core.latency.multiply") = 20;
  EXPECT_NEAR(cycles(short_multiply_chains), 2, kRounding);
  core.model = core::Model::in_order;
  EXPECT_NEAR(cycles(short_multiply_chains), 20 + 1, kRounding);
}

TEST_F(Pipeline, ZeroingARegisterCutsItsChain) {
  EXPECT_NEAR(cycles(multiplies_cut_by_zeroing), 4, kRounding);
}

TEST_F(Pipeline, EliminatedMovesAddNoLatency) {
  EXPECT_NEAR(cycles(copy_chain), 5, kRounding);
  core.move_elimination = false;
  EXPECT_NEAR(cycles(copy_chain), 15, kRounding);
}

TEST_F(Pipeline, ALoadWaitsForTheStoreThatItReads) {
  for (const unsigned forwarding : {4, 5, 11}) {
    core.forwarding_latency = forwarding;
    EXPECT_NEAR(cycles(store_and_reload), forwarding, kRounding);
  }
}

TEST_F(Pipeline, TheDividerIsNotPipelined) {
  constexpr int kSkylakeDivsdThroughput = 4;
  EXPECT_NEAR(cycles(independent_divides), 5 * kSkylakeDivsdThroughput, kRounding);
}

TEST_F(Pipeline, TakenBranchesComeNoFasterThanTheLimit) {
  for (const unsigned gap : {1, 2, 3}) {
    core.taken_branch_cycles = gap;
    EXPECT_NEAR(cycles(jumps), 8 * gap, kRounding);
  }
}

TEST_F(Pipeline, AMispredictCostsEveryStageBeforeExecution) {
  core.frontend_stages = core.schedule_stages = 0;
  const double without_stages = cycles(wrong_return);
  for (const unsigned frontend : {3, 11, 30}) {
    for (const unsigned schedule : {0, 4}) {
      core.frontend_stages = frontend;
      core.schedule_stages = schedule;
      EXPECT_NEAR(cycles(wrong_return), without_stages + frontend + schedule, kRounding);
    }
  }
}

TEST_F(Pipeline, ALoadTakesTheLatencyOfTheLevelThatHoldsIt) {
  core.prefetch_lines = 0;
  for (const unsigned scale : {1, 2}) {
    core.l1d = {4 * scale, 4, 3 * scale};
    core.l2 = {32 * scale, 8, 11 * scale};
    core.l3 = {128 * scale, 16, 37 * scale};
    core.memory_latency = 150 * scale;
    EXPECT_NEAR(chase(4096 * scale), core.l1d.latency, 0.5);
    EXPECT_NEAR(chase(8192 * scale), core.l2.latency, 0.5);
    EXPECT_NEAR(chase(65'536 * scale), core.l3.latency, 0.5);
    EXPECT_NEAR(chase(262'144 * scale), core.memory_latency, 0.5);
  }
}

TEST_F(Pipeline, PrefetchingOverlapsTheMissesOfAStream) {
  core.l3.kilobytes = 0;
  core.prefetch_lines = 3;
  // Four lines are in flight at a time, but each page of 64 starts afresh.
  EXPECT_NEAR(chase(1 << 20), core.memory_latency / 4.0, core.memory_latency / 64.0);
}

TEST_F(Pipeline, TheReorderBufferBoundsTheMissesInFlight) {
  core.prefetch_lines = 0;
  core.memory_latency = 1000;
  for (const unsigned in_flight : {1, 2, 5}) {
    core.reorder_buffer = 50 * in_flight;
    EXPECT_NEAR(cycles(independent_misses), (1000.0 + core.schedule_stages) / in_flight, 0.1);
  }
}

TEST_F(Pipeline, CodeBeyondTheInstructionCacheComesFromL2) {
  core.prefetch_lines = 0;
  EXPECT_NEAR(cycles(far_apart_code), 256, 1);
  core.l1i.kilobytes = 8;
  EXPECT_NEAR(cycles(far_apart_code), 256 * core.l2.latency, 1);
}

TEST_F(Pipeline, ReadingAnMsrDrainsThePipelineAndCostsWhatIsSet) {
  for (const unsigned cost : {10, 90, 500}) {
    core.costs.read_msr = cost;
    EXPECT_NEAR(cycles(msr_read), cost + 1, kRounding);
  }
}

TEST_F(Pipeline, AWildJumpFaultsInEveryModel) {
  for (const auto model :
       {core::Model::out_of_order, core::Model::in_order, core::Model::functional}) {
    core.model = model;
    // The page fault has no handler to go to.
    EXPECT_THAT([&] { cycles(jump_to_minus_one); },
                testing::ThrowsMessage<Error>(testing::HasSubstr("vector 14")));
  }
}

TEST_F(Pipeline, TheQuantumChangesNothing) {
  for (const char* loop : {wrong_return, independent_misses, independent_divides, msr_read}) {
    config.simulation.quantum = 1'000'000;
    const double in_whole_blocks = cycles(loop);
    for (const u64 quantum : {1, 7, 1000}) {
      config.simulation.quantum = quantum;
      EXPECT_EQ(cycles(loop), in_whole_blocks);
    }
  }
}

}  // namespace
}  // namespace lbrsim::test
