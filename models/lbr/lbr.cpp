#include "models/lbr/lbr.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "models/lbr/history_split.hpp"

namespace lbrsim::lbr {
namespace {

// As in a recording from a real Skylake.
constexpr unsigned kDuplicateTopEntryPercent = 26;

const Config& validated(const Config& config) {
  config.validate();
  return config;
}

// CPUID has a bit for each multiple of 8 up to 64.
u32 depth_bit(u64 depth) {
  return depth % 8 == 0 && depth >= 8 && depth <= 64 ? 1U << (depth / 8 - 1) : 0;
}

}  // namespace

Lbr::Lbr(const sc_core::sc_module_name& name, const Config& config, const Clock& clock)
    : MsrDevice(name, clock),
      config_(validated(config)),
      design_(config.design()),
      format_(record_format(config.format, config.options)),
      stack_(config.depth, config.options) {
  add_debug_control();
  add_entries();
  if (design_.format == LbrFormat::architectural) {
    add_architectural_control();
  } else if (design_.format == LbrFormat::amd) {
    add_amd_enable();
    add_select(msr::kAmdLbrSelect);
  } else {
    add_tos();
    add_select(msr::kLbrSelect);
  }
  add_supervisor_states();
  if (design_.options.pinned_frames != 0) add_missing_frames();
}

void Lbr::retire(std::span<const RetiredBranch> branches) {
  if (!recording()) return;
  if (design_.options.is_forward()) return capture_forwards(branches);
  if (at_delivery_ == Freeze::none) return record(branches);
  const auto nmi = std::ranges::find(branches, BranchKind::nmi, &RetiredBranch::kind);
  record({branches.begin(), nmi});
  if (nmi != branches.end()) freeze(std::exchange(at_delivery_, Freeze::none));
}

void Lbr::record(std::span<const RetiredBranch> branches) {
  const u64 pushed = stack_.record(branches, filter_);
  awaited_ -= std::min<u64>(awaited_, pushed);
  if (pushed != 0 && probe.size() != 0) probe->entries_recorded(pushed);
}

// Most of the branches would only be overwritten, so they are just counted.
bool Lbr::retire_legs(const Legs& legs) {
  if (!recording()) return true;
  const LbrOptions& options = design_.options;
  if (options.is_forward()) return awaited_ == 0;
  if (!options.has_plain_entries()) return false;
  if (filter_.follows_calls()) {
    retire(kept_branches(legs, filter_, tail_));
    return true;
  }
  const auto [skipped, tail] = split_history(legs, filter_, stack_.depth(), tail_);
  if (skipped != 0) {
    stack_.set_tos(stack_.tos() + skipped);
    if (probe.size() != 0) probe->entries_recorded(skipped);
  }
  if (!tail.empty()) retire(tail);
  return true;
}

void Lbr::capture_forwards(std::span<const RetiredBranch> branches) {
  for (; awaited_ != 0 && !branches.empty(); branches = branches.subspan(1)) {
    record(branches.first(1));
  }
}

void Lbr::start_capture() {
  if (!design_.options.is_forward() || !recording() || awaited_ != 0) return;
  stack_.clear();
  awaited_ = stack_.depth();
}

bool Lbr::log_event(u32 counter, const LoggedEvent& event) {
  if (counter >= design_.options.branch_counters) return false;
  stack_.log_event(counter, event);
  return true;
}

Snapshot Lbr::peek() const {
  return {tos(), stack_.newest().from, stack_.newest().to, frozen_ || disabled_by_pmi_};
}

Verdict Lbr::verdict(const RetiredBranch& taken_branch) const {
  if (frozen_ || disabled_by_pmi_) return Verdict::frozen;
  const bool is_idle = !enabled_ || (design_.options.is_forward() && awaited_ == 0);
  return is_idle ? Verdict::disabled : filter_.verdict(taken_branch);
}

u64 Lbr::reported_format() const {
  constexpr u64 kNotNumbered = 0x3F;
  return has_tos(design_.format) ? static_cast<u64>(design_.reported_format) : kNotNumbered;
}

void Lbr::disable() { request_freeze(Freeze::legacy); }

void Lbr::set_frozen(bool frozen) {
  if (frozen) return request_freeze(Freeze::streamlined);
  frozen_ = false;
  at_delivery_ = Freeze::none;
}

void Lbr::request_freeze(Freeze style) {
  if (design_.options.is_forward()) return;
  if (config_.freeze_at == FreezeAt::request) return freeze(style);
  at_delivery_ = style;
}

void Lbr::freeze(Freeze style) {
  apply_freeze_erratum();
  if (style == Freeze::streamlined) {
    frozen_ = true;
  } else {
    disabled_by_pmi_ |= std::exchange(enabled_, false);
  }
}

void Lbr::set_enabled(bool enabled) {
  enabled_ = enabled;
  disabled_by_pmi_ = false;
  if (at_delivery_ == Freeze::legacy) at_delivery_ = Freeze::none;
  if (!enabled) awaited_ = 0;
}

void Lbr::apply_freeze_erratum() {
  if ((config_.errata & erratum::kDuplicateTopEntry) == 0 || !recording()) return;
  if (erratum_draws_() % 100 < kDuplicateTopEntryPercent) stack_.duplicate_top();
}

void Lbr::identify(u32 leaf, u32 subleaf, CpuidResult& answer) const {
  using namespace cpuid_leaf;
  constexpr u32 kFlagsCyclesAndTypes = 7;
  if (leaf == kLbrModel) {
    answer.eax = static_cast<u32>(design_.format);
    answer.ebx = design_.filter == LbrFilter::coarse ? kHasCoarseFilter : 0;
  } else if (leaf == kLbrOptions) {
    std::memcpy(static_cast<void*>(&answer), &design_.options, sizeof design_.options);
  } else if (leaf == kStateComponents && design_.bulk_save) {
    constexpr u32 kIsSupervisorState = 1;
    if (subleaf == 1) answer.ecx |= bit(msr::lbr_state::kComponent);
    if (subleaf != msr::lbr_state::kComponent) return;
    answer = {.eax = 8 * msr::lbr_state::words(design_.depth), .ecx = kIsSupervisorState};
  } else if (design_.format == LbrFormat::amd && leaf == kAmdMonitoring) {
    answer.eax |= kHasAmdLbr;
    answer.ebx |= design_.depth < 64 ? design_.depth << 4 : 0;
  } else if (design_.format == LbrFormat::architectural) {
    if (leaf == kExtendedFeatures && subleaf == 0) answer.edx |= kHasArchitecturalLbr;
    if (leaf != kArchitecturalLbr) return;
    answer.eax = offered_depths();
    answer.ebx = (design_.filter == LbrFilter::fine ? kHasRingAndTypeFilter : 0) |
                 (design_.call_stack ? kHasCallStack : 0);
    answer.ecx = kFlagsCyclesAndTypes | low_bits(design_.options.branch_counters) << 16;
  }
}

// The full depth, and the powers of two below it.
u32 Lbr::offered_depths() const {
  u32 depths = depth_bit(design_.depth);
  for (u32 depth = 8; depth < design_.depth; depth *= 2) depths |= depth_bit(depth);
  return depths;
}

void Lbr::add_debug_control() {
  using namespace msr::debug_control;
  const bool has_enable = has_tos(design_.format);
  registers_.add(
      {.name = "IA32_DEBUGCTL",
       .description =
           "Bit 0 records, in a numbered format; on a PMI, 11 freezes the LBR and 12 the counters",
       .address = msr::kDebugControl,
       .writable = kRecord | kFreezeLbr | kFreezeCounters,
       .read = [=, this](u32) { return debug_control_ | (has_enable && enabled_); },
       .write =
           [=, this](u32, u64 value) {
             debug_control_ = value & ~kRecord;
             if (has_enable) set_enabled((value & kRecord) != 0);
             return true;
           }});
}

void Lbr::add_select(u32 address) {
  using namespace msr::lbr_select;
  if (design_.filter == LbrFilter::none) return;
  registers_.add({.name = "LBR_SELECT",
                  .description = "A 1 in bits 8:0 discards those branches; 9 is call-stack mode",
                  .address = address,
                  .writable = kRings | kTypes | (design_.call_stack ? kCallStack : 0),
                  .read = [this](u32) { return filter_register_; },
                  .write =
                      [this](u32, u64 value) {
                        filter_register_ = value;
                        filter_ = Filter::from_register(design_, value);
                        return true;
                      }});
}

void Lbr::add_tos() {
  registers_.add({.name = "LASTBRANCH_TOS",
                  .description = "Modulo the depth, the newest entry",
                  .address = msr::kLbrTos,
                  .writable = low_bits(config_.tos_width()),
                  .read =
                      [this](u32) {
                        report_mark();
                        return tos();
                      },
                  .write =
                      [this](u32, u64 value) {
                        report_mark();
                        stack_.set_tos(value);
                        return true;
                      }});
}

void Lbr::add_amd_enable() {
  registers_.add({.name = "DBG_EXTN_CFG",
                  .description = "Bit 6 records",
                  .address = msr::kAmdDebugExtension,
                  .writable = msr::kAmdRecord,
                  .read = [this](u32) { return enabled_ ? msr::kAmdRecord : 0; },
                  .write =
                      [this](u32, u64 value) {
                        set_enabled(value != 0);
                        return true;
                      }});
}

// Only Architectural LBR has this register.
u64 Lbr::control() const {
  return design_.format == LbrFormat::architectural ? filter_register_ | enabled_ : 0;
}

u64 Lbr::writable_control() const {
  using namespace msr::lbr_control;
  if (design_.format != LbrFormat::architectural) return 0;
  return kRecord | (design_.filter == LbrFilter::fine ? kRings | kTypes : 0) |
         (design_.call_stack ? kCallStack : 0);
}

void Lbr::set_control(u64 value) {
  set_enabled((value & msr::lbr_control::kRecord) != 0);
  filter_register_ = value & ~msr::lbr_control::kRecord;
  filter_ = Filter::from_register(design_, value);
}

void Lbr::add_architectural_control() {
  registers_.add(
      {.name = "IA32_LBR_CTL",
       .description =
           "Bit 0 records; a 1 in 2:1 and 22:16 keeps those branches; 3 is call-stack mode",
       .address = msr::kLbrControl,
       .writable = writable_control(),
       .read = [this](u32) { return control(); },
       .write =
           [this](u32, u64 value) {
             set_control(value);
             return true;
           }});
  registers_.add(
      {.name = "IA32_LBR_DEPTH",
       .description = "The entries in use: all, or 8, 16, 32 or 64; any write empties them",
       .address = msr::kLbrDepth,
       .read = [this](u32) { return stack_.depth(); },
       .write =
           [this](u32, u64 depth) {
             if (depth != design_.depth && (depth_bit(depth) & offered_depths()) == 0) {
               return false;
             }
             report_mark();
             stack_.reset(static_cast<u32>(depth));
             return true;
           }});
}

// The register is here because the LBR is the only supervisor state that there is.
void Lbr::add_supervisor_states() {
  registers_.add({.name = "IA32_XSS",
                  .description = "Bit 15 adds the LBR to what XSAVES and XRSTORS can move",
                  .address = msr::kSupervisorStates,
                  .writable = design_.bulk_save ? bit(msr::lbr_state::kComponent) : 0,
                  .read = [this](u32) { return supervisor_states_; },
                  .write =
                      [this](u32, u64 value) {
                        supervisor_states_ = value;
                        return true;
                      }});
}

void Lbr::add_missing_frames() {
  registers_.add(
      {.name = "LBR_MISSING_FRAMES",
       .description = "The frames lost between the pinned ones and the rest of the stack",
       .address = msr::kLbrMissingFrames,
       .writable = low_bits(msr::kMissingFramesBits),
       .read = [this](u32) { return stack_.missing_frames(); },
       .write =
           [this](u32, u64 value) {
             stack_.set_missing_frames(value);
             return true;
           }});
}

void Lbr::add_entries() {
  const bool deep = design_.depth > msr::kMaxRealDepth;
  const auto [from, to, info, stride] =
      msr::entry_registers(design_, deep ? msr::kDeepEntries : config_.base_address);
  add_entry_row("LBR_FROM", "Where a branch was", from, stride, format_.from);
  if (to != 0) add_entry_row("LBR_TO", "Where it went", to, stride, format_.to);
  if (info != 0) add_entry_row("LBR_INFO", "Its flags and timing", info, stride, format_.info);
}

void Lbr::add_entry_row(std::string_view name, std::string_view description, u32 address,
                        u32 stride, const RegisterLayout& layout) {
  const auto read = [this, &layout](u32 index) {
    const Record& record = entry(index);
    if (&layout == &format_.from && probe.size() != 0) {
      probe->entry_read(record.origin());
    }
    return layout.read(record);
  };
  const auto write = [this, &layout](u32 index, u64 value) {
    Record& record = entry(index);
    if (!layout.write(record, value)) return false;
    report_mark();
    record.cycle = access_cycle_;
    record.instructions = 0;
    return true;
  };
  registers_.add({.name = name,
                  .description = description,
                  .address = address,
                  .count = design_.depth,
                  .stride = stride,
                  .read = read,
                  .write = write,
                  .is_present = [this](u32 index) { return index < stack_.depth(); }});
}

void Lbr::report_mark() {
  if (probe.size() != 0) probe->history_marked();
}

Record& Lbr::entry(u32 index) {
  return has_tos(design_.format) ? stack_.slot(index) : stack_.by_age(index);
}

}  // namespace lbrsim::lbr
