// The code that leads into translated code and out of it.
#pragma once

#include "isa/cpu.hpp"
#include "isa/translator/emitter.hpp"
#include "isa/translator/host_registers.hpp"
#include "isa/translator/links.hpp"

namespace lbrsim::isa::translator {

// Xbyak, with the guest's state as operands.
class Assembler : public Emitter {
 public:
  Assembler(const Cpu& cpu, std::span<u8> room) : Emitter(room), cpu_(cpu) {}

  static Xbyak::Reg64 wide(Gpr host) { return Xbyak::Reg64(host); }

  // Of any part of the Cpu.
  Xbyak::RegExp place_of(const void* part) const {
    return wide(kCpu) + (static_cast<const u8*>(part) - reinterpret_cast<const u8*>(&cpu_));
  }

  // These two change no register but kSpare.
  void save_flags();
  void restore_flags();

 protected:
  const Cpu& cpu_;
  const State& state_ = cpu_.translator_state;
};

struct Gates {
  static Gates write(Assembler& code, const Cpu& cpu, Interpret interpret);

  // `enter` and `interpret` want the flags saved, and leave them in the host's as well.
  void (*enter)(Cpu*, const u8* code);
  Entrance leave;
  const u8* interpret;  // To be called with the step in kSpare.
};

// State::flags from the Cpu's, and back.
u16 saved_flags(const Flags& flags);
void take_saved_flags(Flags& flags, u16 saved);

}  // namespace lbrsim::isa::translator
