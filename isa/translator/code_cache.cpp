#include "isa/translator/code_cache.hpp"

#include "isa/translator/gates.hpp"
#include "isa/translator/unit_writer.hpp"

namespace lbrsim::isa::translator {
namespace {

// One region, so that code reaches the entrances relative to rip. The trace is the host's stack
// while code runs, so there is room below it for a signal handler.
constexpr u64 kEntrances = 256 * bit(10) + CodeCache::kMostTraceWords * sizeof(u64);
constexpr u64 kCode = 16 * bit(20);
constexpr u64 kEnd = 128 * bit(20);

constexpr u64 kMostUnitBytes = 64 * bit(10);
// What a unit can ask for, or a run that ends in a new edge.
constexpr u64 kMostNewEntrances = 2 * (kMaxLegBranches + 1);

}  // namespace

CodeCache::CodeCache(Cpu& cpu, Notes notes, Interpret interpret)
    : cpu_(cpu),
      notes_(notes),
      memory_(kEnd, HostRegion::Use::code),
      trace_top_(reinterpret_cast<u64*>(memory_.at(kEntrances))) {
  memory_.provide(0, kEntrances);
  Assembler code(cpu, {memory_.at(kCode), kMostUnitBytes});
  gates_ = std::make_unique<Gates>(Gates::write(code, cpu, interpret));
  code_end_ = gates_end_ = kCode + code.getSize();
}

CodeCache::~CodeCache() = default;

bool CodeCache::is_full() const {
  return code_end_ + 2 * kMostUnitBytes > kEnd ||
         kEntrances + (entrances_ + kMostNewEntrances) * sizeof(Entrance) > kCode;
}

void CodeCache::clear() {
  code_end_ = gates_end_;
  entrances_ = 0;
  edges_.clear();
}

Entrance* CodeCache::new_entrance() {
  return new (memory_.at(kEntrances + entrances_++ * sizeof(Entrance))) Entrance(gates_->leave);
}

Entrance CodeCache::write(const UnitPlan& unit) {
  code_end_ = (code_end_ + 15) & ~u64{15};
  memory_.provide(code_end_, kMostUnitBytes);
  const WrittenUnit written =
      write_unit(unit, cpu_, notes_, *gates_, {memory_.at(code_end_), kMostUnitBytes});
  code_end_ += written.bytes;
  return written.entrance;
}

void CodeCache::close(Entrance& entrance) const { entrance = gates_->leave; }

std::span<const u64> CodeCache::run(const u8* code, u64* trace) {
  State& state = cpu_.translator_state;
  state.trace = trace;
  state.refused_unit = 0;
  state.edges = edges_.slots();
  state.edge_mask = edges_.mask();
  gates_->enter(&cpu_, code);
  return {state.trace, trace};
}

}  // namespace lbrsim::isa::translator
