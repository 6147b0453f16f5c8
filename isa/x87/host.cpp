#include "isa/x87/host.hpp"

#include <bit>

#include "isa/x87/image.hpp"

// A 16-byte routine for each of the 8 memory and 64 register forms of each x87 opcode. It takes the
// operand's address and the flags as lahf leaves them in ax, and returns a `Result`.
asm(R"(
  .macro x87_routine opcode, modrm
    .balign 16
    mov %esi, %eax
    sahf
    .byte \opcode, \modrm
    lahf
    shl $8, %eax
    fnstsw %ax
    ret
  .endm

  .pushsection .text
  .balign 16
lbrsim_x87_routines:
  .irp opcode, 0xD8, 0xD9, 0xDA, 0xDB, 0xDC, 0xDD, 0xDE, 0xDF
    .irp reg, 0, 1, 2, 3, 4, 5, 6, 7
      x87_routine \opcode, 8*\reg+7
    .endr
    .irp reg, 0, 1, 2, 3, 4, 5, 6, 7
      .irp rm, 0, 1, 2, 3, 4, 5, 6, 7
        x87_routine \opcode, 0xC0+8*\reg+\rm
      .endr
    .endr
  .endr
  .popsection
)");

extern "C" [[gnu::visibility("hidden")]] void lbrsim_x87_routines();

namespace lbrsim::isa::x87 {
namespace {

// Between instructions the host's x87 is as the ABI has it: empty, and under this control word.
constexpr u16 kHostControl = X87State{}.control;

struct Result {
  u16 status;
  u8 flags;
};

// Gives the status word.
u16 call_routine(u16 routine, Outside& outside) {
  const auto address = reinterpret_cast<std::uintptr_t>(&lbrsim_x87_routines) + 16 * routine;
  const Result result =
      reinterpret_cast<Result (*)(u8*, u32)>(address)(outside.memory.data(), outside.flags << 8);
  outside.flags = result.flags;
  return result.status;
}

void load_control_word(u16 control) { asm volatile("fldcw %0" : : "m"(control)); }

void run_on_whole_state(u16 routine, X87State& state, Outside& outside) {
  lend_to_host(state);
  call_routine(routine, outside);
  take_from_host(state);
}

// Moves only the registers that are used. Gives up, having changed nothing, at all that is unusual:
// an unmasked exception, a stack fault, or an exception flag that the guest does not have yet, as
// that might be left over on the host.
bool run_on_top_registers(HostInstruction instruction, X87State& state, Outside& outside) {
  const unsigned depth = instruction.depth;
  const unsigned occupied = std::rotr(state.occupied, state.top);
  // The host's TOP cannot tell a full stack from an empty one, so its stack must not fill.
  const bool usual = depth < 7 && (state.control & kExceptions) == kExceptions &&
                     (occupied & (low_bits(depth) | bit(7))) == low_bits(depth);
  if (!usual) return false;

  if (state.control != kHostControl) load_control_word(state.control);
  for (unsigned index = depth; index-- > 0;) {
    asm volatile("fldt %0" : : "m"(state.physical[(state.top + index) % 8]));
  }
  Outside after = outside;
  const u16 status = call_routine(instruction.routine, after);
  const unsigned new_depth = -top_of(status) & 7;
  const bool raised = (status & ~state.status & kExceptions) != 0;
  const unsigned top = (state.top + depth - new_depth) % 8;
  for (unsigned index = 0; index < new_depth; ++index) {
    X87Register discarded;
    asm volatile("fstpt %0" : "=m"(*(raised ? &discarded : &state.physical[(top + index) % 8])));
  }
  if (state.control != kHostControl) load_control_word(kHostControl);
  if (raised) return false;

  state.occupied &= ~std::rotl<u8>(low_bits(depth), state.top);
  state.occupied |= std::rotl<u8>(low_bits(new_depth), static_cast<int>(top));
  state.top = top;
  state.status ^= (state.status ^ status) & instruction.condition_codes;
  outside = after;
  return true;
}

}  // namespace

void lend_to_host(const X87State& state) {
  Image<u32> image;
  save(state, image);
  asm volatile("frstor %0" : : "m"(image));
}

void take_from_host(X87State& state) {
  Image<u32> image;
  asm volatile("fnsave %0" : "=m"(image));  // This also resets the host's x87.
  restore(state, image);
}

u16 routine_for(u8 opcode, u8 mod, u8 reg, u8 rm) {
  return (opcode % 8) * (8 + 64) + (mod == 3 ? 8 + 8 * reg + rm : reg);
}

void run_on_host(HostInstruction instruction, X87State& state, Outside& outside) {
  if (!run_on_top_registers(instruction, state, outside)) {
    run_on_whole_state(instruction.routine, state, outside);
  }
}

}  // namespace lbrsim::isa::x87
