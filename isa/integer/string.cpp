// String instructions, single and repeated, and xlat.
#include <algorithm>
#include <bit>

#include "isa/classify.hpp"
#include "isa/families.hpp"
#include "isa/integer/alu.hpp"
#include "isa/semantics.hpp"

namespace lbrsim::isa {
namespace {

// By opcode, without its width bit.
enum class Kind { movs = 0xA4, cmps = 0xA6, stos = 0xAA, lods = 0xAC, scas = 0xAE };

constexpr bool uses_rsi(Kind kind) { return kind != Kind::stos && kind != Kind::scas; }
constexpr bool uses_rdi(Kind kind) { return kind != Kind::lods; }
constexpr bool stores(Kind kind) { return kind == Kind::movs || kind == Kind::stos; }
constexpr bool compares(Kind kind) { return kind == Kind::cmps || kind == Kind::scas; }

bool goes_down(const Cpu& cpu) { return (cpu.regs.flags.control & rflags::kDirection) != 0; }
bool has_short_addresses(const Op& op) { return (op.addressing & addressing::k32Bit) != 0; }
u64 at_address_size(const Op& op, u64 value) {
  return has_short_addresses(op) ? static_cast<u32>(value) : value;
}

// Only the source can be in another segment.
u64 source(const Cpu& cpu, const Op& op) { return cpu.linear_address(op, cpu.regs.gpr[kRsi]); }
u64 destination(const Cpu& cpu, const Op& op) { return at_address_size(op, cpu.regs.gpr[kRdi]); }

template <Kind kind>
void advance(Cpu& cpu, const Op& op, u64 bytes) {
  const u64 step = goes_down(cpu) ? -bytes : bytes;
  auto& gpr = cpu.regs.gpr;
  if (uses_rsi(kind)) gpr[kRsi] = at_address_size(op, gpr[kRsi] + step);
  if (uses_rdi(kind)) gpr[kRdi] = at_address_size(op, gpr[kRdi] + step);
}

template <Kind kind, typename T>
void one_element(Cpu& cpu, const Op& op) {
  const T value = uses_rsi(kind) ? cpu.load<T>(op, source(cpu, op)) : read_gpr<T>(cpu, kRax);
  if constexpr (stores(kind)) {
    cpu.store(op, destination(cpu, op), value);
  } else if constexpr (compares(kind)) {
    subtract(cpu.regs.flags, value, cpu.load<T>(op, destination(cpu, op)));
  } else {
    write_gpr(cpu, kRax, value);
  }
  advance<kind>(cpu, op, sizeof(T));
}

// How many elements from the one at `address` lie wholly in its page.
template <typename T>
u64 elements_in_page(const Cpu& cpu, u64 address) {
  const u64 ahead = (kPageSize - page_offset(address)) / sizeof(T);
  return goes_down(cpu) && ahead > 0 ? page_offset(address) / sizeof(T) + 1 : ahead;
}

// Does all the elements at once, or nothing if that would give another result than one by one.
template <Kind kind, typename T>
bool store_in_bulk(Cpu& cpu, const Op& op, u32 elements) {
  const u32 bytes = elements * sizeof(T);
  const u64 below = goes_down(cpu) ? bytes - sizeof(T) : 0;
  const u8* from = uses_rsi(kind) ? cpu.readable(op, source(cpu, op)) - below : nullptr;
  cpu.check_writable(op, destination(cpu, op), sizeof(T));  // A fault names the first element.
  u8* to = cpu.writable(op, destination(cpu, op) - below, bytes);
  if constexpr (kind == Kind::movs) {
    const std::ptrdiff_t lead = goes_down(cpu) ? from - to : to - from;
    if (lead > 0 && lead < bytes) return false;
    std::memmove(to, from, bytes);
  } else if (const T value = read_gpr<T>(cpu, kRax); value == std::rotl(value, 8)) {
    std::memset(to, static_cast<u8>(value), bytes);
  } else {
    for (u32 at = 0; at < bytes; at += sizeof value) std::memcpy(to + at, &value, sizeof value);
  }
  advance<kind>(cpu, op, bytes);
  cpu.string_run = {from, to, bytes, elements};
  return true;
}

// Op::displacement is the ZF under which a comparison goes on.
template <Kind kind>
bool comparison_ends(const Cpu& cpu, const Op& op) {
  return compares(kind) && cpu.regs.flags.zero != (op.displacement != 0);
}

// Only the first element can fault, as the others are in its pages.
template <Kind kind, typename T>
void one_by_one(Cpu& cpu, const Op& op, u32 elements) {
  u32 done = 0;
  do {
    one_element<kind, T>(cpu, op);
  } while (++done < elements && !comparison_ends<kind>(cpu, op));

  const u32 bytes = done * sizeof(T);
  const u64 below = goes_down(cpu) ? 0 : bytes - sizeof(T);
  const MemoryUse& last = cpu.memory_use[op.position];
  cpu.string_run = {kind == Kind::stos ? nullptr : last.load - below,
                    stores(kind) ? last.store - below : nullptr, bytes, done};
}

// Op::immediate is the next instruction.
template <Kind kind, typename T>
void repeat(Cpu& cpu, const Op& op) {
  cpu.branch_taken = false;
  cpu.string_run = {};
  u64 left = at_address_size(op, cpu.regs.gpr[kRcx]);
  if (left != 0) {
    // An element that spans two pages has a run of its own, as has one whose address may wrap.
    u64 elements = has_short_addresses(op) ? 1 : left;
    if (uses_rsi(kind)) elements = std::min(elements, elements_in_page<T>(cpu, source(cpu, op)));
    if (uses_rdi(kind)) {
      elements = std::min(elements, elements_in_page<T>(cpu, destination(cpu, op)));
    }
    if (!(stores(kind) && elements > 0 && store_in_bulk<kind, T>(cpu, op, elements))) {
      one_by_one<kind, T>(cpu, op, elements);
    }
    left -= cpu.string_run.iterations;
    cpu.regs.gpr[kRcx] = left;
  }
  if (left == 0 || comparison_ends<kind>(cpu, op)) cpu.regs.rip = op.immediate;
}

void translate_byte(Cpu& cpu, const Op& op) {
  const u64 entry = cpu.linear_address(op, cpu.regs.gpr[kRbx] + read_gpr<u8>(cpu, kRax));
  write_gpr(cpu, kRax, cpu.load<u8>(op, entry));
}

template <Kind kind>
Handler bind_kind(const Instruction& instruction) {
  return by_width(instruction.bits(0), [&]<typename T>() -> Handler {
    if (block_kind(instruction) == BlockKind::repeated) return then_leave<repeat<kind, T>>;
    return then_next<one_element<kind, T>>;
  });
}

}  // namespace

Handler bind_string(const Instruction& instruction, Op& op) {
  if (instruction.mnemonic() == ZYDIS_MNEMONIC_XLAT) return then_next<translate_byte>;
  if (instruction.info.meta.category != ZYDIS_CATEGORY_STRINGOP) return nullptr;
  op.immediate = instruction.end();
  op.displacement = (instruction.info.attributes & ZYDIS_ATTRIB_HAS_REPNE) == 0 ? 1 : 0;
  switch (static_cast<Kind>(instruction.info.opcode & ~1)) {
    case Kind::movs: return bind_kind<Kind::movs>(instruction);
    case Kind::cmps: return bind_kind<Kind::cmps>(instruction);
    case Kind::stos: return bind_kind<Kind::stos>(instruction);
    case Kind::lods: return bind_kind<Kind::lods>(instruction);
    case Kind::scas: return bind_kind<Kind::scas>(instruction);
  }
  return nullptr;
}

}  // namespace lbrsim::isa
