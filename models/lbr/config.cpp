#include "models/lbr/config.hpp"

#include <fmt/core.h>

#include <bit>

#include "common/error.hpp"
#include "models/lbr/record_format.hpp"

namespace lbrsim::lbr {
namespace {

u32 index_bits(u32 depth) { return std::bit_width(depth - 1); }

void validate_tos(const Config& config) {
  if (!config.tos_bits) return;
  const u32 needed = index_bits(config.depth);
  if (!has_tos(config.format)) {
    throw SettingError("lbr.tos_bits", "the formats architectural and amd have no TOS");
  }
  if (*config.tos_bits < needed) {
    throw SettingError("lbr.tos_bits", fmt::format("a TOS for {} entries needs at least {} bits",
                                                   config.depth, needed));
  }
  if (*config.tos_bits > needed && !is_power_of_two(config.depth)) {
    throw SettingError("lbr.tos_bits",
                       fmt::format("a TOS wider than {} bits needs a depth that is a power of two, "
                                   "and lbr.depth is {}",
                                   needed, config.depth));
  }
}

}  // namespace

void Config::declare(SettingVisitor& settings) {
  settings.integer({"lbr.depth", "entries", "Branches that the LBR holds"}, depth,
                   {1, kMaxLbrDepth});
  settings.integer({"lbr.tos_bits", "bits",
                    "Width of the top-of-stack counter, which indexes modulo the depth; unless "
                    "set, what the depth needs"},
                   tos_bits, {0, 64});
  settings.choice({"lbr.format", "",
                   "The record format: one of Intel's numbered ones, Architectural LBR, or AMD's "
                   "LbrExtV2"},
                  format, {"0", "1", "2", "3", "4", "5", "6", "7", "architectural", "amd"});
  settings.integer({"lbr.reported_format", "",
                    "The format that IA32_PERF_CAPABILITIES reports; unless set, the true one"},
                   reported_format, {0, 7});
  settings.integer({"lbr.base_address", "MSR",
                    "The first FROM register of a numbered format up to 32 deep: 0x40 or 0x680"},
                   base_address, {msr::kCore2Entries, msr::kNehalemEntries}, Radix::hex);
  settings.choice({"lbr.filter", "",
                   "The hardware filter; a coarse one cannot keep calls or returns without jumps"},
                  filter, {"none", "coarse", "fine"});
  settings.choice({"lbr.call_stack", "",
                   "Whether there is a call-stack mode; with auto, if the filter is fine"},
                  call_stack, {"auto", "true", "false"});
  settings.flag({"lbr.bulk_save", "",
                 "Whether one operation can save or restore the whole stack, as XSAVES does"},
                bulk_save);
  settings.integer({"lbr.bulk_entry_cycles", "cycles",
                    "Cost of a bulk save or restore, for each entry of depth"},
                   bulk_entry_cycles, {0, 10'000});
  settings.choices({"lbr.errata", "", "Hardware bugs to reproduce"}, errata,
                   {"duplicate_top_entry"});
}

void Config::validate() const {
  if (depth < 1 || depth > kMaxLbrDepth) {
    throw SettingError("lbr.depth", fmt::format("must be from 1 to {}", kMaxLbrDepth));
  }
  validate_tos(*this);
  if (reported_format && !has_tos(format)) {
    throw SettingError("lbr.reported_format",
                       "the formats architectural and amd are announced by CPUID, not by number");
  }
  if (base_address != msr::kCore2Entries && base_address != msr::kNehalemEntries) {
    throw SettingError("lbr.base_address", "a driver looks for entries only at 0x40 and 0x680");
  }
  if (filter == LbrFilter::coarse && format == LbrFormat::architectural) {
    throw SettingError("lbr.filter", "Architectural LBR has a fine filter or none");
  }
  if (call_stack == CallStack::present && filter != LbrFilter::fine) {
    throw SettingError("lbr.call_stack",
                       "call-stack mode needs lbr.filter fine, to keep calls and returns alone");
  }
}

LbrDesign Config::design() const {
  return {.format = format,
          .reported_format = reported_format ? static_cast<LbrFormat>(*reported_format) : format,
          .depth = depth,
          .filter = filter,
          .call_stack = call_stack != CallStack::absent && filter == LbrFilter::fine,
          .bulk_save = bulk_save};
}

u32 Config::tos_width() const { return tos_bits.value_or(index_bits(depth)); }

u64 Config::storage_bits() const {
  return u64{depth} * record_format(format).storage_bits() + tos_width();
}

}  // namespace lbrsim::lbr
