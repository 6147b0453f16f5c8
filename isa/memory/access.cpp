// The CPU's way to memory when the TLB misses.
#include <algorithm>

#include "common/system_registers.hpp"
#include "isa/cpu.hpp"

namespace lbrsim::isa {
namespace {

u64 part_in_first_page(u64 address, u64 size) {
  return std::min(size, kPageSize - page_offset(address));
}

}  // namespace

u64 Cpu::translate(const Op& op, u64 address, Access access) {
  if (!is_canonical(address)) raise(op, vectors::kGeneralProtection);
  const Translation translation =
      walk_page_tables(memory_, page_table_root_, address, access, in_user_mode());
  if (!translation.physical) {
    system.cr2 = address;
    raise(op, vectors::kPageFault, translation.error_code);
  }
  footprint_.note_page(*translation.physical);
  return *translation.physical;
}

const u8* Cpu::readable(const Op& op, u64 address) {
  if (!tlbs_->read.covers(address, 1)) {
    tlbs_->read.fill(address, memory_.at(translate(op, address, Access::read)));
  }
  return tlbs_->read.host(address);
}

u8* Cpu::writable(const Op& op, u64 address, u64 size) {
  if (tlbs_->write.covers(address, 1)) return tlbs_->write.host(address);
  const u64 physical = translate(op, address, Access::write);
  if (blocks_.holds_code(physical)) {
    blocks_.invalidate(physical, size);
  } else {
    tlbs_->write.fill(address, memory_.at(physical));
  }
  return memory_.at(physical);
}

void Cpu::check_writable(const Op& op, u64 address, u64 size) {
  const u64 first = part_in_first_page(address, size);
  writable(op, address, 0);
  if (first < size) writable(op, address + first, 0);
}

void Cpu::load_bytes(const Op& op, u64 address, void* bytes, u64 size) {
  const u64 first = part_in_first_page(address, size);
  const u8* low = readable(op, address);
  const u8* high = first < size ? readable(op, address + first) : low;
  std::memcpy(bytes, low, first);
  std::memcpy(static_cast<u8*>(bytes) + first, high, size - first);
  note_load(op, low);
}

void Cpu::store_bytes(const Op& op, u64 address, const void* bytes, u64 size) {
  const u64 first = part_in_first_page(address, size);
  u8* low = writable(op, address, first);
  u8* high = first < size ? writable(op, address + first, size - first) : low;
  std::memcpy(low, bytes, first);
  std::memcpy(high, static_cast<const u8*>(bytes) + first, size - first);
  note_store(op, low);
}

void Cpu::set_page_table_root(u64 physical) {
  page_table_root_ = physical;
  flush_tlb();
}

void Cpu::flush_tlb() {
  for (Tlbs* tlbs : {&user_tlbs_, &kernel_tlbs_}) {
    tlbs->read.flush();
    tlbs->write.flush();
  }
  stamp_ += 2;
}

void Cpu::memory_changed(u64 physical, u64 size) {
  while (size > 0) {
    const u64 part = part_in_first_page(physical, size);
    if (blocks_.holds_code(physical)) blocks_.invalidate(physical, part);
    physical += part;
    size -= part;
  }
}

}  // namespace lbrsim::isa
