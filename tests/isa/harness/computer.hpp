// A CPU with memory and page tables, and nothing else.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "isa/translator/translator.hpp"

namespace lbrsim::isa::test {

using Bytes = std::vector<u8>;

// The selectors that Linux uses.
inline constexpr u16 kKernelCode = 0x10, kUserStack = 0x2B, kUserCode = 0x33;

inline constexpr u64 kUserText = page_entry::kUser;
inline constexpr u64 kUserData = page_entry::kUser | page_entry::kWritable | page_entry::kNoExecute;

// It starts in user mode. Large: keep it on the heap.
class Computer : Environment {
 public:
  static constexpr u64 kTimeStamp = 0x1122'3344'5566'7788;
  static constexpr u32 kModelLeaf = 0xA;  // CPUID's answer to it is 1 in eax, at ring 0.

  // Level v3, with each extension that this host can run.
  static Config fullest();

  explicit Computer(const Config& config = fullest());

  PhysicalMemory memory{16 << 20};
  Cpu cpu;
  std::map<u32, u64> msrs;  // Any other raises #GP.

  // To a new frame.
  void map(u64 address, u64 rights);
  // The page-table entry of that level. Changing it needs a flush of the TLB.
  u64& entry(u64 address, unsigned level = 0);

  // These ignore the pages' rights.
  u8* host(u64 address);
  void write(u64 address, std::span<const u8> bytes);

  // Runs one block. After a fault, rip is on the instruction that raised it.
  std::optional<Fault> run_block();
  // The same as host code, if the translator will have it. `translated_blocks` counts those.
  std::optional<Fault> run_block_translated();
  u64 translated_blocks = 0;

 private:
  u64 time_stamp() override { return kTimeStamp; }
  bool read_msr(u32 address, u64& value) override;
  bool write_msr(u32 address, u64 value) override;
  void identify(u32 leaf, u32 subleaf, CpuidResult& answer) override;

  u64 new_frame() { return last_frame_ += kPageSize; }

  u64 last_frame_ = 0;
  translator::Translator translator_{cpu, {.marks_footprint = true}};
};

}  // namespace lbrsim::isa::test
