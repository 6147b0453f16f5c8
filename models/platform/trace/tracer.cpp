#include "models/platform/trace/tracer.hpp"

#include <fmt/format.h>

namespace lbrsim::platform {
namespace {

// In the order of BranchKind.
constexpr auto kKindNames = std::to_array<std::string_view>(
    {"none", "conditional", "jump", "indirect_jump", "call", "zero_length_call", "indirect_call",
     "return", "syscall", "sysret", "software_interrupt", "iret", "exception", "interrupt", "nmi"});
static_assert(kKindNames.size() == static_cast<std::size_t>(BranchKind::nmi) + 1);

}  // namespace

Tracer::Tracer(const sc_core::sc_module_name& name, const TraceConfig& config, const lbr::Lbr& lbr,
               const Clock& clock)
    : sc_module(name), lbr_(lbr), clock_(clock) {
  if (!config.vcd.empty()) waveform_.emplace(config.vcd, config.first_cycle, config.cycles);
  if (!config.pipeview.empty()) pipeline_view_.emplace(config.pipeview);
  if (config.follows_instructions()) {
    range_ = {config.first_cycle, config.first_cycle + config.cycles};
  }
  if (!config.branches.empty()) {
    branch_trace_.emplace(config.branches);
    branch_trace_->write("# clock from to kind mispredicted filter\n");
  }
  SC_HAS_PROCESS(Tracer);
  SC_METHOD(follow_pmi);
  sensitive << pmi;
}

void Tracer::retire(std::span<const RetiredBranch> branches) {
  for (const RetiredBranch& branch : branches) {
    if (branch_trace_ && branch.taken) {
      branch_trace_->write(fmt::format("{} {:#x} {:#x} {} {} {}\n", branch.cycle, branch.from,
                                       branch.to, kKindNames[static_cast<std::size_t>(branch.kind)],
                                       branch.mispredicted ? "M" : "-",
                                       lbr::name(lbr_.verdict(branch))));
    }
    if (waveform_ && !is_instruction(branch.kind) && branch.cycle >= range_.first &&
        branch.cycle < range_.second) {
      waveform_->set_state(branch.cycle, branch.to_user, lbr_.peek());
    }
  }
}

void Tracer::instruction_retired(const core::TracedInstruction& instruction) {
  if (pipeline_view_) pipeline_view_->add(instruction);
  if (waveform_) {
    waveform_->add(instruction);
    waveform_->set_state(instruction.cycle, instruction.user_afterwards, lbr_.peek());
  }
}

void Tracer::follow_pmi() {
  const u64 cycle = clock_.now();
  if (waveform_ && cycle < range_.second) waveform_->set_pmi(std::max(cycle, range_.first), pmi);
}

void Tracer::finish(u64 last_cycle) {
  if (branch_trace_) branch_trace_->close();
  if (pipeline_view_) pipeline_view_->close();
  if (waveform_) waveform_->write(clock_.time(1), last_cycle);
}

}  // namespace lbrsim::platform
