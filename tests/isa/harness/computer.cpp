#include "tests/isa/harness/computer.hpp"

#include "isa/features.hpp"

namespace lbrsim::isa::test {

using namespace page_entry;

Config Computer::fullest() {
  Config config;
  for (unsigned index = 0; bit(index) <= kAllExtensions; ++index) {
    if (host_supports(Extension(index))) config.extensions |= bit(index);
  }
  return config;
}

Computer::Computer(const Config& config) : cpu(config, memory, *this) {
  cpu.set_page_table_root(new_frame());
  cpu.set_code_segment(kUserCode);
  cpu.system.ss = kUserStack;
  cpu.system.xcr0 = supported_state_components(config.level);
}

u64& Computer::entry(u64 address, unsigned level) {
  u64 table = cpu.page_table_root();
  if (level < 3) {
    u64& above = entry(address, level + 1);
    if (above == 0) above = new_frame() | kPresent | kWritable | kUser;
    table = above & kFrame;
  }
  return reinterpret_cast<u64*>(memory.at(table))[table_index(address, level)];
}

void Computer::map(u64 address, u64 rights) {
  const u64 frame = new_frame();
  entry(address) = frame | kPresent | rights;
  cpu.flush_tlb();
}

u8* Computer::host(u64 address) {
  return memory.at((entry(address) & kFrame) + page_offset(address));
}

void Computer::write(u64 address, std::span<const u8> bytes) {
  while (!bytes.empty()) {
    const u64 size = std::min<u64>(bytes.size(), kPageSize - page_offset(address));
    std::memcpy(host(address), bytes.data(), size);
    cpu.memory_changed(host(address) - memory.at(0), size);
    address += size;
    bytes = bytes.subspan(size);
  }
}

std::optional<Fault> Computer::run_block() {
  const Block* block = nullptr;
  try {
    block = &cpu.block_at_rip();
    cpu.execute(*block);
    return std::nullopt;
  } catch (const Fault& fault) {
    if (block != nullptr) cpu.regs.rip = block->address_of(fault.position);
    if (fault.vector == Fault::kCodeChanged) return std::nullopt;
    return fault;
  }
}

std::optional<Fault> Computer::run_block_translated() {
  translator::Unit* unit = nullptr;
  try {
    unit = translator_.unit_at(cpu.block_at_rip(), true);
  } catch (const Fault& fault) {
    return fault;
  }
  if (unit == nullptr) return run_block();
  const translator::Progress& progress = translator_.run(*unit, unit->instructions + 1);
  if (progress.legs.empty() && progress.stopped_in == nullptr) return run_block();
  ++translated_blocks;
  if (progress.fault) cpu.regs.rip = unit->blocks.front()->address_of(progress.fault->position);
  return progress.fault;
}

bool Computer::read_msr(u32 address, u64& value) {
  if (!msrs.contains(address)) return false;
  value = msrs[address];
  return true;
}

bool Computer::write_msr(u32 address, u64 value) {
  if (!msrs.contains(address)) return false;
  msrs[address] = value;
  return true;
}

void Computer::identify(u32 leaf, u32, CpuidResult& answer) {
  if (leaf == kModelLeaf) answer.eax = 1;
}

}  // namespace lbrsim::isa::test
