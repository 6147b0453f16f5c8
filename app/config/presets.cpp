#include "app/config/presets.hpp"

namespace lbrsim::config {

std::span<const Preset> presets() {
  static constexpr Preset kPresets[] = {
#include "presets.inc"
      {kCustomCpu, "# No preset: only the defaults of `lbrsim list settings`\n"},
  };
  return kPresets;
}

}  // namespace lbrsim::config
