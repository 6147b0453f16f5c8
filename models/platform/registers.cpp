#include "models/platform/registers.hpp"

#include "models/interfaces/fresh_simulation.hpp"
#include "models/interfaces/msr_device.hpp"
#include "models/platform/machine.hpp"

namespace lbrsim::platform {
namespace {

class NoHost : public Host {
  bool call(u64, u64) override { return false; }
  bool poll(const core::Statistics&) override { return false; }
  void start_measuring(u64) override {}
};

void collect(const std::vector<sc_core::sc_object*>& objects, std::vector<RegisterInfo>& all) {
  for (const sc_core::sc_object* object : objects) {
    collect(object->get_child_objects(), all);
    const auto* device = dynamic_cast<const MsrDevice*>(object);
    if (device == nullptr) continue;
    for (const auto& [address, msr] : device->registers().by_address()) {
      all.push_back({msr.name, msr.description, address, msr.count, msr.stride, msr.read != nullptr,
                     msr.write ? std::optional(msr.writable) : std::nullopt});
    }
  }
}

}  // namespace

std::vector<RegisterInfo> describe_registers(const Config& config) {
  const FreshSimulation simulation;
  NoHost host;
  const Machine machine(config, host);
  std::vector<RegisterInfo> all;
  collect(sc_core::sc_get_top_level_objects(), all);
  return all;
}

}  // namespace lbrsim::platform
