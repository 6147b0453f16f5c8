#include "app/score/cost_meter.hpp"

#include <limits>
#include <span>

#include "common/error.hpp"
#include "perf/elf_file.hpp"

namespace lbrsim::score {
namespace {

u64 address_in(std::string_view kernel_image, const std::string& name) {
  if (const auto found = perf::ElfFile::view(kernel_image).symbol(name)) return *found;
  throw Error("cannot time the driver: the kernel has no symbol " + name);
}

}  // namespace

DriverEntryPoints DriverEntryPoints::find(std::string_view kernel_image) {
  const auto address = [&](const char* name) { return address_in(kernel_image, name); };
  return {address("read_branch_stack"), address("filter_branch_stack"), address("lbr_switch_out"),
          address("lbr_switch_in"),     address("await_pmi"),           address("drain_records")};
}

// One function serves both halves of a switch. AMD's driver filters as it reads.
DriverEntryPoints DriverEntryPoints::find_in_linux(std::string_view kernel_image,
                                                   const LbrDesign& lbr) {
  const auto address = [&](const char* name) { return address_in(kernel_image, name); };
  if (lbr.format == LbrFormat::amd) {
    return {address("amd_pmu_lbr_read"), kNever, kNever, address("amd_pmu_lbr_sched_task"), kNever};
  }
  const char* read = has_tos(lbr.format) ? "intel_pmu_lbr_read_64"
                     : lbr.bulk_save     ? "intel_pmu_arch_lbr_read_xsave"
                                         : "intel_pmu_arch_lbr_read";
  return {address(read), address("intel_pmu_lbr_filter"),
          kNever,        address("intel_pmu_lbr_sched_task"),
          kNever,        address("intel_pmu_drain_pebs_icl")};
}

void CostMeter::Stopwatch::start(u64 now, i64 nesting_now) {
  if (running()) return;
  began = now;
  nesting = nesting_now;
}

bool CostMeter::Stopwatch::stop_if_left(u64 now, i64 nesting_now) {
  if (!running() || nesting_now >= nesting) return false;
  cycles += now - began;
  began = kNever;
  return true;
}

CostMeter::CostMeter(const DriverEntryPoints& functions)
    : pmi_{functions.drain},
      in_handler_{{{functions.read}, {functions.filter}}},
      in_switch_{{{functions.await_pmi}, {functions.switch_out}, {functions.switch_in}}} {
  note_what_to_heed();
}

void CostMeter::note_what_to_heed() {
  heeded_ = EntryPoints{} + in_handler_[0].entry_point;
  least_nesting_ = std::numeric_limits<i64>::min();
  unsigned next = 0;
  const auto heed = [&](const Stopwatch& watch) {
    heeded_[next++] = watch.entry_point;
    if (watch.running()) least_nesting_ = std::max(least_nesting_, watch.nesting);
  };
  heed(pmi_);
  std::ranges::for_each(in_pmi() ? std::span<Stopwatch>(in_handler_) : in_switch_, heed);
}

CostMeter::Moment CostMeter::follow(const RetiredBranch& branch) {
  if (!is_far(branch.kind) && passes(branch.kind, branch.to)) return Moment::other;
  const Moment moment = move_watches(branch);
  note_what_to_heed();
  return moment;
}

CostMeter::Moment CostMeter::move_watches(const RetiredBranch& branch) {
  nesting_ += kNestingChanges[static_cast<u8>(branch.kind)];
  const bool is_pmi = branch.kind == BranchKind::nmi;
  interrupts_ += is_pmi;
  samples_read_ += is_call(branch.kind) && branch.to == in_handler_[0].entry_point;
  if (!in_pmi() && (is_pmi || branch.to == pmi_.entry_point)) {
    pmi_.start(branch.cycle, nesting_);
    return is_pmi ? Moment::pmi_began : Moment::drain_began;
  }
  const bool was_in_pmi = in_pmi();
  const u64 now = was_in_pmi ? branch.cycle : branch.cycle - pmi_.cycles;
  Moment moment = Moment::other;
  for (Stopwatch& watch : was_in_pmi ? std::span<Stopwatch>(in_handler_) : in_switch_) {
    if (branch.to == watch.entry_point) watch.start(now, nesting_);
    if (watch.stop_if_left(now, nesting_) && &watch == &in_switch_.back()) {
      moment = Moment::switched_in;
    }
  }
  return pmi_.stop_if_left(branch.cycle, nesting_) ? Moment::pmi_ended : moment;
}

void CostMeter::add_assist(u64 cycles) {
  in_handler_[0].cycles += cycles;
  if (!in_pmi()) pmi_.cycles += cycles;
}

void CostMeter::restart(u64 cycle) {
  interrupts_ = samples_read_ = 0;
  for (Stopwatch* watch :
       {&pmi_, &in_handler_[0], &in_handler_[1], &in_switch_[0], &in_switch_[1], &in_switch_[2]}) {
    watch->cycles = 0;
    if (watch->running()) watch->began = cycle;
  }
}

u64 CostMeter::switch_cycles() const {
  return in_switch_[0].cycles + in_switch_[1].cycles + in_switch_[2].cycles;
}

DriverCycles CostMeter::cycles() const {
  return {.pmi = pmi_.cycles,
          .read = in_handler_[0].cycles,
          .filter = in_handler_[1].cycles,
          .switches = switch_cycles(),
          .interrupts = interrupts_};
}

}  // namespace lbrsim::score
