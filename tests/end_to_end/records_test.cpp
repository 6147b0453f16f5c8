// What each design puts in its records, whatever the filter.
#include <gtest/gtest.h>

#include <map>

#include "tests/end_to_end/presets.hpp"
#include "tests/end_to_end/recording.hpp"

namespace lbrsim::test {
namespace {

// A third of the taken branches are the coin's, and half of those are mispredicted.
TEST(Formats, FlagsAndCyclesAppearWhereTheHardwareHasThem) {
  for (const Preset& preset : kPresets) {
    SCOPED_TRACE(preset.name);
    const Recording recording = record(preset.flag() + " -b -e instructions:u -c 1009",
                                       workload("coin_flips rounds=40000"));
    const double entries = recording.entries();
    std::map<char, double> share;
    double mean_cycles = 0;
    for (const PerfSample& sample : recording.samples) {
      for (const PerfEntry& entry : sample.entries) {
        share[entry.prediction] += 1 / entries;
        mean_cycles += entry.cycles / entries;
      }
    }
    EXPECT_NEAR(share['M'], preset.prediction_flags ? 1.0 / 6 : 0, 0.025);
    EXPECT_NEAR(share['-'], preset.prediction_flags ? 0 : 1, 1e-9);
    const double apart =
        recording.stats.real("cycles.user") / recording.stats.real("branches.taken");
    EXPECT_NEAR(mean_cycles, preset.cycles ? apart : 0, preset.cycles ? 0.15 * apart : 0);
  }
}

// No edge of flat_code follows itself.
TEST(Faults, TheErratumRepeatsTheNewestEntryOfAQuarterOfTheSamples) {
  for (const auto& [errata, expected] : {std::pair{"[]", 0.0}, {"[duplicate_top_entry]", 0.26}}) {
    const Recording recording =
        record(std::string("-b -e instructions:u -c 211 --set lbr.errata=") + errata,
               workload("flat_code rounds=1000 blocks=100"));
    double repeats = 0;
    for (const PerfSample& sample : recording.samples) {
      repeats += sample.entries.size() > 1 && sample.entries[0].from == sample.entries[1].from;
    }
    EXPECT_NEAR(repeats / recording.samples.size(), expected, expected == 0 ? 0.01 : 0.05);
  }
}

}  // namespace
}  // namespace lbrsim::test
