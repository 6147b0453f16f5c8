#pragma once

#include "common/settings.hpp"

namespace lbrsim::predictor {

enum class Direction { tage, gshare, bimodal, perfect };

struct Config {
  Direction direction = Direction::tage;
  unsigned counter_bits = 14;
  unsigned gshare_history = 14;
  unsigned tage_table_bits = 10;
  unsigned tage_history = 192;
  unsigned target_buffer_bits = 12;
  unsigned indirect_bits = 10;
  unsigned return_stack = 16;
  bool zero_length_call_pushes = false;

  void declare(SettingVisitor& settings) {
    settings.choice({"predictor.direction", "", "How conditional branches are predicted"},
                    direction, {"tage", "gshare", "bimodal", "perfect"});
    settings.integer({"predictor.counter_bits", "index bits",
                      "Size of the table of counters: bimodal, gshare, and TAGE's base"},
                     counter_bits, {1, 24});
    settings.integer({"predictor.gshare_history", "branches", "Outcomes that gshare hashes in"},
                     gshare_history, {0, 24});
    settings.integer(
        {"predictor.tage_table_bits", "index bits", "Size of each of TAGE's eight tagged tables"},
        tage_table_bits, {4, 16});
    settings.integer({"predictor.tage_history", "branches",
                      "TAGE's longest history; the others fall geometrically to 4"},
                     tage_history, {16, 1000});
    settings.integer({"predictor.target_buffer_bits", "index bits",
                      "Size of the branch target buffer, which has four ways"},
                     target_buffer_bits, {2, 20});
    settings.integer({"predictor.indirect_bits", "index bits",
                      "Size of each of the indirect predictor's three history tables"},
                     indirect_bits, {1, 20});
    settings.integer({"predictor.return_stack", "entries", "Depth of the return stack"},
                     return_stack, {1, 1024});
    settings.flag({"predictor.zero_length_call_pushes", "",
                   "Whether a call to the next instruction pushes on the return stack, which "
                   "unbalances it"},
                  zero_length_call_pushes);
  }
};

}  // namespace lbrsim::predictor
