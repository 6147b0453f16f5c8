// An x86-64 processor without time: its state, its view of memory, and the running of blocks.
#pragma once

#include <cstring>
#include <span>
#include <string>
#include <vector>

#include "isa/block_cache.hpp"
#include "isa/config.hpp"
#include "isa/environment.hpp"
#include "isa/memory/footprint.hpp"
#include "isa/memory/paging.hpp"
#include "isa/memory/tlb.hpp"
#include "isa/memory_use.hpp"
#include "isa/translator/state.hpp"

namespace lbrsim::isa {

// What one run of a repeated string instruction did. It stays within a page on each side, so that
// interrupts can come in between.
struct StringRun {
  const u8* load = nullptr;  // The lowest byte, or null if it loaded nothing.
  const u8* store = nullptr;
  u32 bytes = 0;
  u32 iterations = 0;
};

// Large: keep it on the heap. It starts at ring 0.
class Cpu {
 public:
  struct Tlbs {
    Tlb read;
    Tlb write;  // Never holds a page with decoded code in it.
  };

  Cpu(const Config& config, PhysicalMemory& memory, Environment& environment);
  Cpu(const Cpu&) = delete;
  Cpu& operator=(const Cpu&) = delete;

  Registers regs;
  SystemRegisters system;
  translator::State translator_state;

  // What the last block did, for the timing model.
  bool branch_taken = false;
  StringRun string_run;
  std::array<MemoryUse, kMaxBlockInstructions> memory_use;

  // Why the last #UD was raised, for the user: address, bytes, mnemonic, and the setting if one
  // would allow the instruction.
  std::string invalid_opcode_reason;

  // Without one, rdrand and rdseed say that no number is ready.
  RandomSource* random_source = nullptr;

  // Addresses at which the environment is called. Each is then a system block of its own. Blocks
  // that were decoded before an address was added do not stop there.
  std::vector<u64> hooks;

  const Config& config() const { return config_; }
  PhysicalMemory& memory() const { return memory_; }
  Environment& environment() const { return environment_; }

  Footprint& footprint() { return footprint_; }
  const Footprint& footprint() const { return footprint_; }
  BlockCache& blocks() { return blocks_; }
  const Tlbs& tlbs() const { return *tlbs_; }  // Of the present ring.
  u64 tlb_flushes() const { return stamp_ >> 1; }

  // Running. Each of these throws Fault, and Error at an instruction that is not implemented.

  Block& block_at_rip();

  Block& block_after(Block& previous) {
    Block*& guess =
        previous.has_fixed_successors ? previous.successor[branch_taken] : blocks_.recent(regs.rip);
    if (!is_at_rip(*guess)) [[unlikely]] {
      guess = &block_at_rip();
    }
    return *guess;
  }

  void execute(const Block& block) { block.ops[0].run(*this, block.ops.get()); }
  void execute_one(const Block& block, unsigned position);

  // Privilege and paging.

  bool in_user_mode() const { return (system.cs & 3) != 0; }
  void set_code_segment(u16 selector);

  u64 page_table_root() const { return page_table_root_; }
  void set_page_table_root(u64 physical);

  // Needed after a page-table entry loses a right or changes its frame.
  void flush_tlb();

  // Needed when anything but this CPU changes or frees physical memory that may hold code.
  void memory_changed(u64 physical, u64 size);

  // Memory, as an instruction sees it. An access that faults changes nothing.

  // Without the segment base, as lea gives it.
  u64 effective_address(const Op& op) const {
    return regs.gpr[op.base] + (regs.gpr[op.index] << op.scale_shift) + op.displacement;
  }

  u64 address(const Op& op) const {
    const u64 offset = effective_address(op);
    if (op.addressing != 0) [[unlikely]] {
      return linear_address(op, offset);
    }
    return offset;
  }

  // Applies the address size and the segment.
  u64 linear_address(const Op& op, u64 offset) const {
    if ((op.addressing & addressing::k32Bit) != 0) offset = static_cast<u32>(offset);
    if ((op.addressing & addressing::kFs) != 0) offset += regs.fs_base;
    if ((op.addressing & addressing::kGs) != 0) offset += regs.gs_base;
    return offset;
  }

  template <typename T>
  [[gnu::always_inline]] T load(const Op& op, u64 address) {
    if (!tlbs_->read.covers(address, sizeof(T))) [[unlikely]] {
      return load_slowly<T>(op, address);
    }
    const u8* host = tlbs_->read.host(address);
    note_load(op, host);
    T value;
    std::memcpy(&value, host, sizeof value);
    return value;
  }

  template <typename T>
  [[gnu::always_inline]] void store(const Op& op, u64 address, T value) {
    if (!tlbs_->write.covers(address, sizeof(T))) [[unlikely]] {
      return store_slowly(op, address, value);
    }
    u8* host = tlbs_->write.host(address);
    note_store(op, host);
    std::memcpy(host, &value, sizeof value);
  }

  // Loads what is about to be stored again, so that the store cannot fault after flags are set.
  template <typename T>
  [[gnu::always_inline]] T load_for_update(const Op& op, u64 address) {
    if (!tlbs_->write.covers(address, sizeof(T))) [[unlikely]] {
      check_writable(op, address, sizeof(T));
    }
    return load<T>(op, address);
  }

  // For an instruction that may leave its memory operand alone. The pipeline would otherwise see
  // whatever an earlier block left in `memory_use`.
  void forget_use(const Op& op) { memory_use[op.position] = {memory_.at(0), {memory_.at(0)}}; }

  // These three take at most a page's worth.
  void load_bytes(const Op& op, u64 address, void* bytes, u64 size);
  void store_bytes(const Op& op, u64 address, const void* bytes, u64 size);
  void check_writable(const Op& op, u64 address, u64 size);

  // The host bytes behind an access that stays within one page.
  const u8* readable(const Op& op, u64 address);
  u8* writable(const Op& op, u64 address, u64 size);

 private:
  bool is_at_rip(const Block& block) const {
    return block.address == regs.rip && block.stamp == stamp_;
  }

  [[gnu::always_inline]] void note_load(const Op& op, const u8* host) {
    memory_use[op.position].load = host;
    footprint_.note_access(op, host);
  }

  [[gnu::always_inline]] void note_store(const Op& op, const u8* host) {
    memory_use[op.position].store = host;
    footprint_.note_access(op, host);
  }

  template <typename T>
  [[gnu::noinline]] T load_slowly(const Op& op, u64 address) {
    T value;
    load_bytes(op, address, &value, sizeof value);
    return value;
  }

  template <typename T>
  [[gnu::noinline]] void store_slowly(const Op& op, u64 address, T value) {
    store_bytes(op, address, &value, sizeof value);
  }

  u64 translate(const Op& op, u64 address, Access access);
  Block& find_or_decode_block(Block& guess);
  Block& decode_and_insert(u64 physical);

  Tlbs* tlbs_ = &kernel_tlbs_;
  // Changes with every flush; its low bit is set in user mode. Blocks carry it once checked.
  u64 stamp_ = 2;
  u64 page_table_root_ = 0;
  Config config_;
  PhysicalMemory& memory_;
  Environment& environment_;
  BlockCache blocks_;
  Tlbs user_tlbs_;
  Tlbs kernel_tlbs_;
  Footprint footprint_;
};

}  // namespace lbrsim::isa
