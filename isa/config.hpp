#pragma once

#include "common/settings.hpp"

namespace lbrsim::isa {

// The x86-64 psABI's micro-architecture levels.
enum class Level { baseline, v2, v3 };

struct Config {
  Level level = Level::v3;

  void declare(SettingVisitor& settings) {
    settings.choice({"isa.level", "",
                     "Instruction set that CPUID offers to programs, whatever the preset; an "
                     "instruction beyond it raises #UD"},
                    level, {"baseline", "v2", "v3"});
  }
};

}  // namespace lbrsim::isa
