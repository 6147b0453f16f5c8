#include "models/core/timed_block.hpp"

#include <Zydis/Zydis.h>

#include <cmath>

#include "isa/instruction.hpp"
#include "models/core/cache.hpp"
#include "models/core/segments.hpp"

namespace lbrsim::core {
namespace {

using isa::Instruction;

unsigned serial_cycles(const Instruction& instruction, const SerialCosts& costs) {
  switch (instruction.mnemonic()) {
    case ZYDIS_MNEMONIC_RDMSR: return costs.read_msr;
    case ZYDIS_MNEMONIC_WRMSR: return costs.write_msr;
    case ZYDIS_MNEMONIC_INT:
    case ZYDIS_MNEMONIC_INT1:
    case ZYDIS_MNEMONIC_INT3: return costs.interrupt;
    case ZYDIS_MNEMONIC_IRETQ: return costs.interrupt_return;
    case ZYDIS_MNEMONIC_SYSCALL:
    case ZYDIS_MNEMONIC_SYSRET: return costs.system_call;
    case ZYDIS_MNEMONIC_MOV: return costs.control_register;
    case ZYDIS_MNEMONIC_CPUID: return costs.cpuid;
    default: return costs.other;
  }
}

// How many of a segment's loads can miss one after another, and not at the same time.
unsigned misses_in_a_row(std::span<const MicroOps> segment, const Config& config) {
  unsigned misses = 0;
  Values after_last_miss = 0;
  bool store_is_after = false;  // A load may then wait for it, or for its line.
  for (const MicroOps& ops : segment) {
    const bool loads = ops.load_bytes != 0;
    if (loads && (misses == 0 || (ops.address & after_last_miss) != 0 || store_is_after ||
                  config.model == Model::in_order)) {
      ++misses;
      after_last_miss = 0;
      store_is_after = false;
    }
    // Divisions queue for the divider, whatever their operands.
    const bool is_after = loads || ((ops.address | ops.sources) & after_last_miss) != 0 ||
                          (ops.divider_time != 0 && misses != 0);
    after_last_miss = is_after ? after_last_miss | ops.results : after_last_miss & ~ops.results;
    store_is_after |= is_after && ops.store_bytes != 0;
  }
  return misses;
}

// Every time that the pipeline holds is within a redirect and one miss of the last retirement. From
// there, a block is slowest if each of its steps waits in full for the one before.
u32 most_cycles(std::span<const MicroOps> block, const Segments& all, const Config& config) {
  const unsigned forwarding =
      std::max<unsigned>(std::ceil(config.forwarding_latency), config.failed_forwarding_latency);
  const unsigned miss = config.tlb.shared_latency + config.tlb.walk +
                        std::max({config.l1d.latency, config.l2.latency, config.l3.latency,
                                  config.memory_latency, forwarding});
  u32 cycles = config.frontend_stages + config.schedule_stages + config.decode_stages +
               config.taken_branch_cycles + config.second_btb_bubble +
               config.uop_cache.switch_cycles + miss + 2;
  unsigned stores = 0;
  std::span<const MicroOps> rest = block;
  for (const Segment& segment : all.segments) {
    cycles += cycles_in(segment.delivery_time + segment.rename_time + segment.port_time +
                        segment.retire_time) +
              segment.passages.most_cycles() + config.schedule_stages + 1;
    cycles += miss * misses_in_a_row(rest.first(segment.lane_count), config);
    rest = rest.subspan(segment.lane_count);
    // A store that misses holds up only those that need its place in the queue.
    stores += segment.stores;
    if (stores > config.store_queue) cycles += miss;
  }
  for (const MicroOps& ops : block) {
    cycles += cycles_in(ops.load_conflict_delay + ops.conflict_delay + ops.latency) + 4;
    if (ops.load_bytes != 0) {
      cycles += forwarding + cycles_in(ops.load_latency + ops.forwarding_delay);
    }
    if (ops.divides_integers()) cycles += division_cycles({64, 1}, config.divider);
  }
  return cycles;
}

template <typename T>
u16 bytes_in(const std::vector<T>& items) {
  return static_cast<u16>(items.size() * sizeof(T));
}

std::unique_ptr<TimedBlock> pack(const isa::Block& block, const Segments& all) {
  const u16 columns_at = bytes_in(all.segments);
  const u16 accesses_at = columns_at + bytes_in(all.columns);
  const u16 steps_at = accesses_at + bytes_in(all.accesses);
  void* room = ::operator new (sizeof(TimedBlock) + steps_at + bytes_in(all.steps),
                               std::align_val_t{alignof(TimedBlock)});
  std::unique_ptr<TimedBlock> timed(::new (room) TimedBlock);
  timed->instructions = block.size;
  timed->decoding = {block.end, true, block.branch != BranchKind::none};
  timed->bytes = static_cast<u32>(block.end - block.address);
  timed->first_line = line_of(block.physical);
  timed->last_line = line_of(block.physical + timed->bytes - 1);
  timed->columns_at = columns_at;
  timed->accesses_at = accesses_at;
  timed->steps_at = steps_at;
  const auto place = [&]<typename T>(const std::vector<T>& items, u16 offset) {
    std::uninitialized_copy(
        items.begin(), items.end(),
        reinterpret_cast<T*>(static_cast<std::byte*>(room) + sizeof(TimedBlock) + offset));
  };
  place(all.segments, 0);
  place(all.columns, columns_at);
  place(all.accesses, accesses_at);
  place(all.steps, steps_at);
  return timed;
}

}  // namespace

unsigned division_cycles(isa::Division division, const DividerConfig& config) {
  return (config.bits_per_cycle != 0 ? division.quotient_bits / config.bits_per_cycle : 0) +
         division.has_wide_dividend * config.wide_dividend;
}

std::unique_ptr<TimedBlock> time_block(const isa::Block& block, const Config& config,
                                       const PortGroups& ports, isa::Level level) {
  if (block.kind != isa::BlockKind::plain) {
    Instruction instruction;
    isa::decode(block.code, block.address, level, instruction);
    auto timed = pack(block, {});
    timed->serial_cycles = serial_cycles(instruction, config.costs);
    timed->cached_size = 1;
    return timed;
  }
  const std::vector<MicroOps> micro_ops = micro_ops_of(block, config, level);
  const Segments all = segments_of(micro_ops, config, ports);
  auto timed = pack(block, all);
  timed->cached_size = static_cast<u16>(cached_size_of(micro_ops, config.uop_cache));
  timed->most_cycles = most_cycles(micro_ops, all, config);
  return timed;
}

}  // namespace lbrsim::core
