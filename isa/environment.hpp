#pragma once

#include <span>

#include "common/cpuid.hpp"

namespace lbrsim::isa {

// What instructions need from beyond the CPU.
class Environment {
 public:
  virtual ~Environment() = default;

  virtual u64 time_stamp() = 0;
  // False raises #GP.
  virtual bool read_msr(u32 address, u64& value) = 0;
  virtual bool write_msr(u32 address, u64 value) = 0;
  // Adds the model and its PMU to CPUID's answer. Usually only ring 0 sees this, so that a program
  // runs the same instructions on every design.
  virtual void identify(u32 leaf, u32 subleaf, CpuidResult& answer) = 0;

  // The LBR's part of XSAVES and XRSTORS, as models/interfaces/lbr_state.hpp describes it.
  virtual u32 lbr_state_words() { return 0; }
  virtual u32 save_lbr_state(std::span<u64> /*words*/) { return 0; }
  virtual bool restore_lbr_state(std::span<const u64> /*words*/) { return true; }

  virtual u32 read_port(u16 /*port*/, unsigned /*bytes*/) { return 0; }
  virtual void write_port(u16 /*port*/, unsigned /*bytes*/, u32 /*value*/) {}
  // The instruction at one of Cpu::hooks is about to run.
  virtual void reach_hook(u64 /*address*/) {}
};

// What rdrand and rdseed draw from.
class RandomSource {
 public:
  virtual ~RandomSource() = default;
  virtual u64 draw() = 0;
};

}  // namespace lbrsim::isa
