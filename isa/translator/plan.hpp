// How each instruction of a unit is to be translated, and which flags matter around it.
#pragma once

#include <vector>

#include "isa/block.hpp"
#include "isa/translator/reencode.hpp"

namespace lbrsim::isa::translator {

enum class Way : u8 {
  interpreted,  // By a call to the interpreter's handler.
  nothing,
  reencoded,
  divide,           // Reencoded, behind a check of its operands.
  load_control,     // fldcw: reencoded, behind a check that it unmasks nothing.
  store_high_byte,  // From ah to bh, which cannot be encoded with the address in kAddress.
  address,
  push,
  pop,
  leave,
  conditional,
  jump,
  call,
  ret,
};

// An address as the guest computes it.
struct Address {
  Gpr base = kNoRegister;
  Gpr index = kNoRegister;
  u8 scale = 1;
  u8 segment = 0;  // addressing::kFs or kGs, or neither.
  i64 displacement = 0;
};

// A general register, a constant or memory.
struct Operand {
  enum class Kind : u8 { none, gpr, constant, memory } kind = Kind::none;
  Gpr gpr = kNoRegister;
  u64 constant = 0;
};

struct Access {
  Address address;
  u8 bytes = 0;  // 0 if there is none.
  u8 alignment = 1;
  bool loads = false;
  bool stores = false;
};

inline Access stack_access(Gpr base, i64 displacement, bool stores) {
  return {{.base = base, .displacement = displacement}, sizeof(u64), 1, !stores, stores};
}

// Sets of status flags, by their bits in RFLAGS.
struct FlagUse {
  u16 read = 0;
  u16 changed = 0;    // At least sometimes.
  u16 replaced = 0;   // Always, and whatever they were.
  u16 undefined = 0;  // The host may leave other values in these than the interpreter does.
  u16 needed_before = 0;
  u16 needed_after = 0;
};

struct Step {
  Way way = Way::interpreted;
  BranchKind branch = BranchKind::none;
  u8 length = 0;
  u8 condition = 0;  // Of a conditional branch.
  u8 bytes = 0;      // The width of `operand`.
  bool is_signed = false;
  bool is_seldom_taken = false;
  bool uses_x87 = false;    // The host's.
  Gpr moved = kNoRegister;  // A general register to which it adds a constant.
  i32 moved_by = 0;
  u16 written = 0;  // A bit for each other that it may change.
  u64 end = 0;
  Operand operand;  // The first.
  Access access;    // Other than to the stack's top.
  FlagUse flags;
  Reencoded host;
};

// Appends the block's steps. Returns false, and leaves them out, if the interpreter is needed or
// would be quicker.
bool plan_block(const Block& block, Level level, bool is_timed, std::vector<Step>& steps);

// Fills in which flags are needed where. Code beyond the steps is taken to need them all.
void plan_flags(std::span<Step> steps);

}  // namespace lbrsim::isa::translator
