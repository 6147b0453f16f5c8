#include "models/core/core.hpp"

#include "common/error.hpp"
#include "common/system_registers.hpp"
#include "isa/extended_state.hpp"
#include "isa/translator/translator.hpp"
#include "models/core/pipeline.hpp"
#include "models/core/timed_windows.hpp"
#include "models/interfaces/msr_bank.hpp"

namespace lbrsim::core {
namespace {

constexpr u64 kPollInstructions = 1 << 20;
// Host calls run on the core's thread.
constexpr std::size_t kThreadStackBytes = 8 << 20;

bool interrupts_enabled(const isa::Cpu& cpu) {
  return (cpu.regs.flags.control & isa::rflags::kInterrupt) != 0;
}

bool traps_each_instruction(const isa::Cpu& cpu) {
  return (cpu.regs.flags.control & isa::rflags::kTrap) != 0;
}

}  // namespace

Core::Core(const sc_core::sc_module_name& name, const Config& config, const RunControl& control,
           const isa::Config& isa, isa::PhysicalMemory& memory, const Clock& clock,
           Supervisor& supervisor)
    : sc_module(name),
      config_(config),
      control_(control),
      clock_(clock),
      supervisor_(supervisor),
      cpu_(isa, memory, *this) {
  SC_HAS_PROCESS(Core);
  SC_THREAD(run);
  set_stack_size(kThreadStackBytes);
}

Core::~Core() = default;

u64 Core::now() const {
  return skipped_cycles_ + (is_timed_ ? pipeline_->now() : instruction_clock_.now());
}

void Core::rethrow_failure() const {
  if (failure_) std::rethrow_exception(failure_);
}

void Core::run() {
  try {
    make_translators();
    while (!stopped_) {
      if (now() >= catch_up_cycle_) catch_up();
      if (!take_interrupt()) cpu_.system.halted ? sleep_until_interrupt() : run_next_window();
      report_retired();
      supervise();
    }
  } catch (...) {
    failure_ = std::current_exception();
  }
  sc_core::sc_pause();
#ifdef __SANITIZE_ADDRESS__
  // SystemC leaves this stack on record as the main thread's, so it must stay for the leak check.
  wait();
#endif
}

void Core::make_translators() {
  isa::translator::Options options{
      .threshold = control_.translate_after,
      .marks_footprint = config_.model != Model::functional && control_.timed_share != 1};
  for (int observer = 0; observer < branches.size(); ++observer) {
    options.keeps_stack_pointers |= branches[observer]->needs_stack_pointers();
  }
  translators_[0] = std::make_unique<Translator>(cpu_, options);
  translators_[0]->avoid(breakpoint_.address);
  options.marks_footprint = false;
  options.admits = [this](std::span<const LegId> legs, const isa::translator::Unit& unit) {
    return pipeline_->legs().admits(legs, unit);
  };
  translators_[1] = std::make_unique<Translator>(cpu_, options);
}

void Core::run_next_window() {
  const bool was_enabled = interrupts_enabled(cpu_);
  const bool was_trapping = traps_each_instruction(cpu_);
  const u64 before = instructions_;
  const u64 address = cpu_.regs.rip;
  const bool was_user = user_;
  const bool tracing = is_tracing();
  if (windows_ != nullptr) instruction_clock_.set_step(windows_->step(user_));
  execute(plan_window());
  if (instructions_ == before) return;
  if (tracing) trace_instruction(address);
  if (was_user != cpu_.in_user_mode()) return;
  if (was_trapping) {
    enter_event(BranchKind::exception, vectors::kDebug);
  } else if (!was_enabled && interrupts_enabled(cpu_)) {
    interrupts_open_at_ = instructions_ + 1;
  }
}

Core::Window Core::plan_window() const {
  const Headroom headroom = events->headroom(user_);
  u64 instructions = std::min(headroom.instructions, kPollInstructions);
  if (user_) {
    for (const u64 milestone : {breakpoint_.user_instructions, control_.max_instructions}) {
      if (milestone > user_instructions_) {
        instructions = std::min(instructions, milestone - user_instructions_);
      }
    }
  }
  if (windows_ != nullptr) {
    instructions = std::min(instructions, windows_->phase_end() - instructions_);
  }
  if (instructions_ < interrupts_open_at_ || traps_each_instruction(cpu_) || is_tracing()) {
    instructions = 1;
  }
  u64 cycles = std::min(headroom.cycles, catch_up_cycle_ - now());
  if (tracer.size() != 0 && now() < tracer->range().first) {
    cycles = std::min(cycles, tracer->range().first - now());
  }
  return {now() - skipped_cycles_ + cycles, instructions_ + instructions};
}

bool Core::is_tracing() const {
  return tracer.size() != 0 && is_timed_ && now() >= tracer->range().first &&
         now() < tracer->range().second;
}

void Core::trace_instruction(u64 address) {
  TracedInstruction instruction{.address = address,
                                .code = std::span(block_->code).subspan(address - block_->address),
                                .cycle = now(),
                                .mispredicted = unreported_.branch_misses != 0,
                                .user_afterwards = cpu_.in_user_mode(),
                                .stages = pipeline_->last_stages()};
  if (instruction.stages) instruction.stages->shift(skipped_cycles_);
  report_retired();
  tracer->instruction_retired(instruction);
}

bool Core::take_interrupt() {
  if (nmi.read() && !cpu_.system.nmi_blocked) {
    interrupts->acknowledge_nmi();
    enter_event(BranchKind::nmi, vectors::kNmi);
  } else if (irq.read() && interrupts_enabled(cpu_) && instructions_ >= interrupts_open_at_) {
    enter_event(BranchKind::interrupt, interrupts->acknowledge_interrupt());
  } else {
    return false;
  }
  catch_up_cycle_ = 0;
  return true;
}

void Core::sleep_until_interrupt() {
  if (!sc_core::sc_pending_activity()) throw Error("the simulated CPU halted with no timer set");
  const u64 cycles = clock_.now(sc_core::sc_time_to_pending_activity()) - now();
  skipped_cycles_ += cycles;
  reported_cycle_ += cycles;
  statistics_.idle_cycles += cycles;
  catch_up_cycle_ = 0;
}

// Lets every other process run up to the core's time, and finds how long they will then be quiet.
void Core::catch_up() {
  wait(clock_.until(now()));
  while (sc_core::sc_pending_activity_at_current_time()) wait(sc_core::SC_ZERO_TIME);
  catch_up_cycle_ =
      now() + std::min(control_.quantum, clock_.cycles(sc_core::sc_time_to_pending_activity()));
}

void Core::report_retired() {
  announce_branches();
  EventCounts counts = std::exchange(unreported_, {});
  counts.instructions = instructions_ - std::exchange(reported_instructions_, instructions_);
  counts.cycles = now() - std::exchange(reported_cycle_, now());
  if (events->count(counts, user_, now())) catch_up_cycle_ = 0;
  const u64 exact_cycles = std::exchange(exact_cycles_, 0);
  if (windows_ != nullptr) {
    windows_->count(user_, counts.instructions, counts.cycles - exact_cycles, counts.branch_misses);
  }

  if (user_) {
    user_instructions_ += counts.instructions;
    statistics_.user_instructions += counts.instructions;
    statistics_.user_cycles += counts.cycles;
    statistics_.branches += counts.branches;
    statistics_.taken_branches += counts.taken_branches;
    statistics_.mispredicted_branches += counts.branch_misses;
    statistics_.zero_length_calls += counts.zero_length_calls;
  } else {
    statistics_.kernel_instructions += counts.instructions;
    statistics_.kernel_cycles += counts.cycles;
  }
  user_ = cpu_.in_user_mode();
}

void Core::supervise() {
  if (windows_ != nullptr && instructions_ == windows_->phase_end()) change_phase();
  while (user_instructions_ >= breakpoint_.user_instructions) {
    std::exchange(breakpoint_, {}).action();
  }
  if (control_.max_instructions != 0 && user_instructions_ >= control_.max_instructions) stop();
  if (instructions_ >= next_poll_) {
    next_poll_ = instructions_ + kPollInstructions;
    if (!supervisor_.poll(statistics())) stop();
  }
}

void Core::break_after(u64 user_instructions, std::function<void()> action) {
  breakpoint_ = {.user_instructions = user_instructions_ + user_instructions,
                 .action = std::move(action)};
}

void Core::break_at(u64 address, std::function<void()> action) {
  breakpoint_ = {.address = address, .action = std::move(action)};
  if (translators_[0] != nullptr) translators_[0]->avoid(address);
}

bool Core::read_msr(u32 address, u64& value) {
  return access_msr(tlm::TLM_READ_COMMAND, address, value);
}

bool Core::write_msr(u32 address, u64 value) {
  catch_up_cycle_ = 0;
  return access_msr(tlm::TLM_WRITE_COMMAND, address, value);
}

void Core::identify(u32 leaf, u32 subleaf, CpuidResult& answer) {
  isa::identify_compacted_form(cpu_, leaf, subleaf, answer);
  if (identity) identity(leaf, subleaf, answer);
}

u32 Core::read_port(u16 port, unsigned bytes) {
  u64 value = 0;
  access_port(tlm::TLM_READ_COMMAND, port, bytes, value);
  return static_cast<u32>(value);
}

void Core::write_port(u16 port, unsigned bytes, u32 value) {
  u64 wide = value;
  access_port(tlm::TLM_WRITE_COMMAND, port, bytes, wide);
}

void Core::reach_hook(u64 address) {
  report_retired();
  hook(address);
}

// A port that no device has reads as 0.
void Core::access_port(tlm::tlm_command command, u16 port, unsigned bytes, u64& value) {
  report_retired();
  tlm::tlm_generic_payload transaction;
  prepare_msr_access(transaction, command, port, value);
  transaction.set_data_length(bytes);
  sc_core::sc_time delay = clock_.until(now());
  ports->b_transport(transaction, delay);
}

// The access happens when the instruction before it has retired, and its cost comes after.
bool Core::access_msr(tlm::tlm_command command, u32 address, u64& value) {
  report_retired();
  tlm::tlm_generic_payload& transaction = msr_transaction_;
  prepare_msr_access(transaction, command, address, value);
  const sc_core::sc_time offset = clock_.until(now());
  sc_core::sc_time delay = offset;
  msr->b_transport(transaction, delay);
  device_cycles_ = delay == offset ? 0 : clock_.cycles(delay - offset);
  return transaction.is_response_ok();
}

}  // namespace lbrsim::core
