#include "isa/translator/gates.hpp"

namespace lbrsim::isa::translator {
namespace {

using namespace Xbyak::util;

const std::array kCalleeSaved{rbx, rbp, r12, r13, r14, r15};

void for_each_held_register(auto visit) {
  for (u8 guest = 0; guest < kNoRegister; ++guest) {
    const Gpr host = host_register(static_cast<Gpr>(guest));
    if (host != kNoRegister) visit(guest, Assembler::wide(host));
  }
}

// Intel's cores slow legacy SSE down once an upper half has been written, even with zeros.
void load_registers(Assembler& code, const Registers& regs) {
  const auto vector = [&](int number) { return code.place_of(&regs.ymm[number]); };
  Xbyak::Label whole, loaded;
  code.vmovdqa(xmm0, ptr[vector(0) + 16]);
  for (int number = 1; number < 16; ++number) code.vpor(xmm0, xmm0, ptr[vector(number) + 16]);
  code.vptest(xmm0, xmm0);
  code.jnz(whole, Assembler::T_NEAR);
  code.vzeroupper();
  for (int number = 0; number < 16; ++number) code.vmovdqa(Xbyak::Xmm(number), ptr[vector(number)]);
  code.jmp(loaded, Assembler::T_NEAR);
  code.L(whole);
  for (int number = 0; number < 16; ++number) code.vmovdqa(Xbyak::Ymm(number), ptr[vector(number)]);
  code.L(loaded);
  for_each_held_register(
      [&](u8 guest, auto host) { code.mov(host, qword[code.place_of(&regs.gpr[guest])]); });
}

void store_registers(Assembler& code, const Registers& regs) {
  for_each_held_register(
      [&](u8 guest, auto host) { code.mov(qword[code.place_of(&regs.gpr[guest])], host); });
  for (int number = 0; number < 16; ++number) {
    code.vmovdqa(ptr[code.place_of(&regs.ymm[number])], Xbyak::Ymm(number));
  }
  code.vzeroupper();
}

}  // namespace

void Assembler::save_flags() {
  mov(wide(kSpare), rax);
  lahf();
  seto(al);
  mov(word[place_of(&state_.flags)], ax);
  mov(rax, wide(kSpare));
}

void Assembler::restore_flags() {
  mov(wide(kSpare), rax);
  movzx(eax, word[place_of(&state_.flags)]);
  add(al, 0x7F);  // Overflows if al is 1.
  sahf();
  mov(rax, wide(kSpare));
}

Gates Gates::write(Assembler& code, const Cpu& cpu, Interpret interpret) {
  const State& state = cpu.translator_state;
  const auto trace = qword[code.place_of(&state.trace)];
  const auto host_stack = qword[code.place_of(&state.host_stack)];
  const auto switch_to_host = [&] {
    store_registers(code, cpu.regs);
    code.mov(trace, rsp);
    code.mov(rsp, host_stack);
  };
  const auto switch_to_guest = [&] {
    code.mov(rsp, trace);
    load_registers(code, cpu.regs);
    code.restore_flags();
  };
  Gates gates;

  gates.enter = code.getCurr<decltype(gates.enter)>();
  for (const auto& reg : kCalleeSaved) code.push(reg);
  code.push(rax);  // Aligns the stack for calls.
  code.mov(Assembler::wide(kCpu), rdi);
  code.mov(Assembler::wide(kAddress), rsi);
  code.mov(host_stack, rsp);
  switch_to_guest();
  code.jmp(Assembler::wide(kAddress));

  gates.leave[kHostFlags] = code.getCurr();
  code.save_flags();
  gates.leave[kSavedFlags] = code.getCurr();
  switch_to_host();
  const u8* finish = code.getCurr();
  code.pop(rax);
  for (auto reg = kCalleeSaved.rbegin(); reg != kCalleeSaved.rend(); ++reg) code.pop(*reg);
  code.ret();

  gates.interpret = code.getCurr();
  code.pop(Assembler::wide(kAddress));  // The trace must not have the return address in it.
  switch_to_host();
  code.mov(rbx, Assembler::wide(kAddress));
  code.mov(rdi, qword[code.place_of(&state.translator)]);
  code.mov(rsi, Assembler::wide(kSpare));
  code.mov(rdx, rbx);
  code.mov(rax, reinterpret_cast<u64>(interpret));
  code.call(rax);
  code.test(al, al);
  code.jz(finish);
  code.mov(Assembler::wide(kAddress), rbx);
  switch_to_guest();
  code.push(Assembler::wide(kAddress));
  code.ret();
  return gates;
}

u16 saved_flags(const Flags& flags) { return static_cast<u16>(flags.pack() << 8 | flags.overflow); }

void take_saved_flags(Flags& flags, u16 saved) {
  flags.unpack(saved >> 8 | (saved & 1) * rflags::kOverflow | flags.control);
}

}  // namespace lbrsim::isa::translator
