// The Last Branch Record: filter, record stack and their MSRs. docs/lbr.md describes the registers.
#pragma once

#include <random>

#include "common/cpuid.hpp"
#include "models/interfaces/lbr_control.hpp"
#include "models/interfaces/lbr_probe.hpp"
#include "models/interfaces/lbr_state.hpp"
#include "models/interfaces/msr_device.hpp"
#include "models/interfaces/retirement.hpp"
#include "models/lbr/config.hpp"
#include "models/lbr/record_stack.hpp"

namespace lbrsim::lbr {

struct Snapshot {
  u64 tos;
  u64 from;  // Of the newest entry.
  u64 to;
  bool frozen;  // By a PMI, in either style.
};

class Lbr : public MsrDevice, public BranchObserver, public LbrControl, public LbrState {
 public:
  sc_core::sc_port<LbrProbe, 1, sc_core::SC_ZERO_OR_MORE_BOUND> probe{"probe"};

  // Throws SettingError for a design that cannot be built.
  Lbr(const sc_core::sc_module_name& name, const Config& config, const Clock& clock);

  void retire(std::span<const RetiredBranch> branches) override;
  bool retire_legs(const Legs& legs) override;
  bool needs_stack_pointers() const override { return false; }

  u64 reported_format() const override;
  u64 debug_control() const override { return debug_control_; }
  void disable() override;
  void set_frozen(bool frozen) override;
  void start_capture() override;
  u32 awaited_entries() const override { return awaited_; }
  bool log_event(u32 counter, const LoggedEvent& event) override;

  // read_out.cpp: the ways to memory.
  void copy_to_record(std::span<u64> words, u64 cycle, u64 stall_cycles) override;
  u32 state_words() const override;
  u64 transfer_cycles() const override { return config_.transfer_cycles(stack_.depth()); }
  u32 save_state(std::span<u64> words) override;
  bool restore_state(std::span<const u64> words, u64 cycle) override;

  // Adds this unit's part to an answer of CPUID.
  void identify(u32 leaf, u32 subleaf, CpuidResult& answer) const;

  // For waveforms and traces. Neither changes anything or tells the probe.
  Snapshot peek() const;
  Verdict verdict(const RetiredBranch& taken_branch) const;

 private:
  enum class Freeze { none, legacy, streamlined };

  void record(std::span<const RetiredBranch> branches);
  void capture_forwards(std::span<const RetiredBranch> branches);
  void request_freeze(Freeze style);
  void freeze(Freeze style);
  void copy_entries(std::span<u64> words, u32 count);
  u64 control() const;
  u64 writable_control() const;
  void set_control(u64 value);

  void add_debug_control();
  void add_select(u32 address);
  void add_tos();
  void add_amd_enable();
  void add_architectural_control();
  void add_supervisor_states();
  void add_missing_frames();
  void add_entries();
  void add_entry_row(std::string_view name, std::string_view description, u32 address, u32 stride,
                     const RegisterLayout& layout);

  bool recording() const { return enabled_ && !frozen_; }
  u64 tos() const { return stack_.tos() & low_bits(config_.tos_width()); }
  void set_enabled(bool enabled);
  Record& entry(u32 index);
  void report_mark();
  u32 offered_depths() const;
  void apply_freeze_erratum();

  const Config config_;
  const LbrDesign design_;
  const RecordFormat format_;
  RecordStack stack_;
  std::vector<RetiredBranch> tail_;  // Scratch for `retire_legs`.
  Filter filter_ = Filter::from_select(0, LbrFilter::none);

  bool enabled_ = false;
  bool frozen_ = false;
  bool disabled_by_pmi_ = false;
  u64 debug_control_ = 0;  // These two lack the enable bit.
  u64 filter_register_ = 0;
  u64 supervisor_states_ = 0;
  Freeze at_delivery_ = Freeze::none;  // What the next NMI does.
  u32 awaited_ = 0;                    // Entries until a forward capture is complete.

  std::minstd_rand erratum_draws_;
};

}  // namespace lbrsim::lbr
