// The processor as a SystemC module. Its one thread runs ahead of SystemC's time in windows. A
// window ends at the exact instruction at which anything outside could notice: a counter's
// overflow, the next SystemC event, an MSR write. So results do not depend on the quantum.
#pragma once

#include <tlm_utils/simple_initiator_socket.h>

#include <exception>
#include <functional>
#include <systemc>
#include <utility>

#include "isa/cpu.hpp"
#include "models/core/config.hpp"
#include "models/core/instruction_clock.hpp"
#include "models/core/instruction_trace.hpp"
#include "models/core/run_length.hpp"
#include "models/core/supervisor.hpp"
#include "models/interfaces/clock.hpp"
#include "models/interfaces/interrupts.hpp"
#include "models/interfaces/lbr_state.hpp"
#include "models/interfaces/prediction.hpp"
#include "models/interfaces/retirement.hpp"

namespace lbrsim::isa::translator {
class Translator;
struct Progress;
struct Unit;
}  // namespace lbrsim::isa::translator

namespace lbrsim::core {

class Pipeline;
class TimedWindows;

class Core : public sc_core::sc_module, private isa::Environment {
 public:
  tlm_utils::simple_initiator_socket<Core> msr{"msr"};
  tlm_utils::simple_initiator_socket<Core> ports{"ports"};
  sc_core::sc_port<BranchPredictor> predictor{"predictor"};
  sc_core::sc_port<BranchObserver, 0> branches{"branches"};
  sc_core::sc_port<EventCounter> events{"events"};
  sc_core::sc_port<InterruptSource> interrupts{"interrupts"};
  sc_core::sc_port<InstructionTracer, 1, sc_core::SC_ZERO_OR_MORE_BOUND> tracer{"tracer"};
  sc_core::sc_port<LbrState> lbr_state{"lbr_state"};
  sc_core::sc_in<bool> nmi{"nmi"};
  sc_core::sc_in<bool> irq{"irq"};

  // Adds the rest of the machine to ring 0's CPUID.
  std::function<void(u32 leaf, u32 subleaf, CpuidResult&)> identity;
  // Called at each of the CPU's hooks, once the observers have all that retired before it.
  std::function<void(u64 address)> hook;

  Core(const sc_core::sc_module_name& name, const Config& config, const RunControl& control,
       const isa::Config& isa, isa::PhysicalMemory& memory, const Clock& clock,
       Supervisor& supervisor);
  ~Core() override;

  isa::Cpu& cpu() { return cpu_; }
  u64 now() const;
  Statistics statistics() const;

  // Takes effect after the present instruction.
  void stop() { stopped_ = true; }

  // Lets cycles pass that count as ring 0's, and for no event. Returns how many: none if untimed.
  u64 stall(u64 cycles);

  // The core runs untimed until this is called. The functional model stays so.
  void start_timing();
  void reset_statistics();
  // Whether what retired then has its own cycles and predictions.
  bool was_timed(u64 cycle) const;

  // There is one breakpoint, which fires once: after so many more user instructions, or when an
  // untimed block starts at the address.
  void break_after(u64 user_instructions, std::function<void()> action);
  void break_at(u64 address, std::function<void()> action);

  // SystemC would turn an exception in a thread into a report of its own, so it is kept for here.
  void rethrow_failure() const;

 private:
  // No jump can lead here, as it is not canonical.
  static constexpr u64 kNoAddress = bit(63);

  // Run until either is reached. `cycle` is on the timing model's own clock.
  struct Window {
    u64 cycle;
    u64 instructions;
  };

  // How a block ended.
  struct Outcome {
    u64 to;
    bool taken;
    u64 stack_pointer;
  };

  enum class Next { interpret, go_on, end_window };

  using Translator = isa::translator::Translator;
  using Progress = isa::translator::Progress;

  struct Breakpoint {
    u64 user_instructions = kNever;
    u64 address = kNoAddress;
    std::function<void()> action;
  };

  // time_keeping.cpp: which model has the clock.
  void hand_clock_to(bool pipeline);
  void change_phase();
  void start_footprint();
  void end_stretch(bool ends_gap);
  Statistics pipeline_statistics() const;
  // Runs `time`, which gives the pipeline something that no average rate could stand for.
  template <typename Time>
  void time_exactly(Time time);

  // core.cpp: between windows.
  void run();
  void make_translators();
  void run_next_window();
  Window plan_window() const;
  bool is_tracing() const;
  void trace_instruction(u64 address);
  bool take_interrupt();
  void sleep_until_interrupt();
  void catch_up();
  void report_retired();
  void supervise();

  u64 time_stamp() override { return now(); }
  bool read_msr(u32 address, u64& value) override;
  bool write_msr(u32 address, u64 value) override;
  void identify(u32 leaf, u32 subleaf, CpuidResult& answer) override;
  u32 read_port(u16 port, unsigned bytes) override;
  void write_port(u16 port, unsigned bytes, u32 value) override;
  void reach_hook(u64 address) override;
  bool access_msr(tlm::tlm_command command, u32 address, u64& value);
  void access_port(tlm::tlm_command command, u16 port, unsigned bytes, u64& value);

  // assists.cpp: XSAVES and XRSTORS.
  u32 lbr_state_words() override;
  u32 save_lbr_state(std::span<u64> words) override;
  bool restore_lbr_state(std::span<const u64> words) override;

  // execution.cpp: within a window.
  void execute(Window window);
  template <typename Timing>
  void execute(Timing& timing, Window window);
  template <typename Timing>
  void execute_blocks(Timing& timing, Window window);
  template <typename Timing>
  bool execute_alone(Timing& timing, isa::Block& block, Window window);
  template <typename Timing>
  [[gnu::noinline]] Next execute_unit(Timing& timing, isa::translator::Unit& unit, Window window);
  template <typename Timing>
  [[gnu::noinline]] bool execute_singly(Timing& timing, Window window);
  template <typename Timing>
  void take_fault(Timing& timing, const isa::Fault& fault);
  void enter_event(BranchKind kind, u8 vector, u32 error_code = 0);
  void announce_branches();

  // retiring.hpp: after a block.
  Outcome last_outcome() const;
  template <typename Timing>
  void finish_block(Timing& timing, const isa::Block& block, Outcome outcome);
  template <typename Timing>
  RetiredBranch& note_branch(const Timing& timing, const isa::Block& block, Outcome outcome);

  // translated.cpp: translated code, and what it leaves to do.
  const Progress& run_translated(Pipeline& pipeline, isa::translator::Unit& first, Window window);
  const Progress& run_translated(InstructionClock& clock, isa::translator::Unit& first,
                                 Window window);
  Legs count_legs(const Translator& translator, const Progress& progress);
  void announce(const Legs& legs);
  template <typename Timing>
  void retire_part_of_unit(Timing& timing, const Progress& progress);

  const Config config_;
  const RunControl control_;
  const Clock clock_;
  Supervisor& supervisor_;
  isa::Cpu cpu_;
  std::unique_ptr<Pipeline> pipeline_;     // Null until timing starts.
  bool is_timed_ = false;                  // Whether it is the pipeline that has the clock.
  std::unique_ptr<TimedWindows> windows_;  // Null if all is timed.
  u64 exact_cycles_ = 0;                   // Unreported, from `time_exactly`.
  bool trains_predictor_ = false;          // While untimed.
  std::vector<Surprise> ignored_surprises_;
  InstructionClock instruction_clock_;
  std::array<std::unique_ptr<Translator>, 2> translators_;  // For untimed code, then timed.
  std::array<RunLength, 2> run_lengths_;                    // The kernel's, then the user's.
  u64 skipped_cycles_ = 0;  // What the timing model's clock is behind by.

  isa::Block no_block_{.has_fixed_successors = false};
  isa::Block* block_ = &no_block_;  // The one that is running, or ran last.
  unsigned position_ = 0;           // In it, if a window ended part-way.

  u64 instructions_ = 0;
  // Instructions and cycles follow from the next two. The last address is kept only where a window
  // can end, since no counter overflows elsewhere.
  EventCounts unreported_;
  u64 reported_instructions_ = 0;
  u64 reported_cycle_ = 0;
  bool user_ = false;  // The ring of what is unreported.
  std::array<RetiredBranch, kMostBranchesAtOnce> batch_;
  RetiredBranch* batch_end_ = batch_.begin();

  tlm::tlm_generic_payload msr_transaction_;
  u64 catch_up_cycle_ = 0;      // When SystemC must next be let run.
  u64 device_cycles_ = 0;       // What the last MSR access added to its cost.
  u64 interrupts_open_at_ = 0;  // In instructions: sti holds interrupts off for one more.
  u64 next_poll_ = 0;
  u64 user_instructions_ = 0;  // Unlike the statistic, from the very start.
  Statistics statistics_;
  Breakpoint breakpoint_;
  bool stopped_ = false;
  std::exception_ptr failure_;
};

}  // namespace lbrsim::core
