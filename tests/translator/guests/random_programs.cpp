// random_programs FIRST_SEED PROGRAMS ROUNDS
// Writes random programs, runs each for some rounds, and prints a checksum of what it left. They
// branch, call, fault, cross pages and rewrite themselves, and never read an undefined flag.
#include <sys/mman.h>
#include <ucontext.h>
#include <xbyak/xbyak.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <random>

namespace {

using Xbyak::Label;
using Xbyak::Reg64;

constexpr int kPage = 4096;
constexpr int kDataBytes = 2 * kPage;  // A page that faults comes after.
constexpr int kCodeBytes = 16 * kPage;
constexpr int kFaultingLength = 16;  // An instruction that may fault is padded to this.

std::uint64_t faults = 0;

void skip_instruction(int /*signal*/, siginfo_t* /*info*/, void* context) {
  ++faults;
  static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP] += kFaultingLength;
}

class Program : public Xbyak::CodeGenerator {
 public:
  Program(unsigned seed, int rounds, const char* data, char* code)
      : CodeGenerator(kCodeBytes, code), random_(seed) {
    base_ = any_register();
    nop(below(kPage));
    for (const Reg64& saved : {rbx, rbp, r12, r13, r14, r15}) push(saved);
    for (int number = 0; number < 16; ++number) {
      if (number != rsp.getIdx()) mov(Reg64(number), random_());
    }
    vzeroall();
    fldpi();
    fld1();
    mov(base_, reinterpret_cast<std::uint64_t>(data));
    push(qword, rounds);
    cmp(rax, rcx);
    Label round;
    L(round);
    write_body(150, true);
    dec(qword[rsp]);
    jnz(round, T_NEAR);
    write_end();
  }

 private:
  int below(int limit) { return static_cast<int>(random_() % limit); }

  Reg64 any_register() {
    Reg64 reg(below(16));
    while (reg == rsp || reg == base_ || (base_ == rsp && reg.getIdx() < 3)) reg = Reg64(below(16));
    return reg;
  }

  Xbyak::Address memory() {
    // Half are near the last, so that they can share a look-up.
    const int place = below(8) == 0 ? kPage - below(32) : below(kDataBytes - 32);
    place_ = below(2) == 0 ? place : std::clamp(place_ + below(400) - 200, 0, kDataBytes - 32);
    return ptr[base_ + place_];
  }

  // The flags are all defined between statements.
  void write_statement(bool may_call) {
    const int bits = 8 << below(4);
    const Reg64 one = any_register();
    const Reg64 other = any_register();
    const Xbyak::Reg a = one.changeBit(bits);
    const Xbyak::Reg b = other.changeBit(bits);
    const Xbyak::Ymm x(below(16));
    const Xbyak::Ymm y(below(16));
    const Xbyak::Xmm low(x.getIdx());
    switch (below(may_call ? 33 : 28)) {
      case 0: return add(a, b);
      case 1: return sbb(a, memory());
      case 2: return adc(memory(), a);
      case 3: return cmp(a, b);
      case 4: return mov(memory(), a);
      case 5: return mov(a, memory());
      case 6: return inc(a);
      case 7: return lea(one, ptr[other + any_register() * (1 << below(4)) + below(999)]);
      case 8: return cmovl(one, memory());
      case 9: return setp(one.cvt8());
      case 10: return seto(memory());
      case 11: return rorx(one, other, below(64));
      case 12: return xchg(memory(), a);
      case 13: push(one); return pop(other);
      case 14: imul(one, other); return sub(a, b);
      case 15: shl(a, cl); return neg(b);
      case 16: rol(a, 1); return setc(other.cvt8());
      case 17: return vpaddq(x, y, memory());
      case 18: return vmovdqu(memory(), x);
      case 19:
        cvtsi2sd(low, one);
        sqrtsd(low, low);
        return cvttsd2si(other, low);
      case 20: pushfq(); return pop(one);
      case 21: return write_division(one.changeBit(below(2) == 0 ? 32 : 64));
      case 22: return write_rare_fault(one);
      case 23: return write_rewrite(one);
      case 24: return cmc();
      case 25: return write_moved_access(one);
      case 26: return write_high_byte_store();
      case 27: return write_x87(one);
      case 28: return call(functions_.emplace_back());
      case 29:
        lea(one, ptr[rip + functions_.emplace_back()]);
        call(one);
        return mov(one, 26);
      default: return write_skip();
    }
  }

  void padded(auto write) {
    const std::size_t start = getSize();
    write();
    nop(start + kFaultingLength - getSize());
  }

  // Through a base that has moved, by a constant or by a register.
  void write_moved_access(const Reg64& value) {
    const int by = below(64);
    mov(value, by);
    below(2) == 0 ? add(base_, by) : add(base_, value);
    xor_(value, ptr[base_ + place_ - by]);
    sub(base_, by);
    add(ptr[base_ + place_], value);
  }

  // No instruction with a REX prefix can name a high byte.
  void write_high_byte_store() {
    if (base_.isExtIdx()) return;
    mov(memory(), std::array{ah, ch, dh, bh}[below(base_ == rbx ? 3 : 4)]);
  }

  // Two values stay on the x87's stack between statements.
  void write_x87(const Reg64& scratch) {
    switch (below(5)) {
      case 0: fiadd(dword[memory().getRegExp()]); return fxch(st1);
      case 1: fcomi(st0, st1); return fcmovb(st0, st1);
      case 2: fld(st1); return fistp(qword[memory().getRegExp()]);
      case 3: fld(st0); return fbstp(memory());
      default: return write_control_word(scratch);
    }
  }

  // Any rounding and precision. Now and then it unmasks division by zero, which never happens.
  void write_control_word(const Reg64& scratch) {
    push(qword,
         (below(8) == 0 ? 0x7B : 0x7F) | std::array{0, 2, 3}[below(3)] << 8 | below(4) << 10);
    fldcw(ptr[rsp]);
    pop(scratch);
  }

  void write_division(const Xbyak::Reg& reg) {
    const bool is_signed = below(2) == 0;
    if (is_signed) reg.isBit(64) ? cqo() : cdq();
    const Xbyak::Address place = (reg.isBit(64) ? qword : dword)[memory().getRegExp()];
    const Xbyak::Operand& divisor = below(2) == 0 ? reg : static_cast<const Xbyak::Operand&>(place);
    padded([&] { is_signed ? idiv(divisor) : div(divisor); });
    cmp(rax, rdx);
  }

  void write_rare_fault(const Reg64& index) {
    and_(index, kDataBytes - 1);
    padded([&] { add(ptr[base_ + index + 64], index); });
    cmp(index, 99);
  }

  // Now and then, it changes a constant that comes soon after.
  void write_rewrite(const Reg64& value) {
    Label kept, changed;
    cmp(value.cvt8(), 2);
    jae(kept);
    inc(byte[rip + changed - 1]);
    L(kept);
    mov(value.cvt32(), 1);
    L(changed);
    add(value, memory());
  }

  void write_skip() {
    Label after;
    switch (below(5)) {
      case 0: jc(after, T_NEAR); break;
      case 1: jle(after, T_NEAR); break;
      case 2: jp(after, T_NEAR); break;
      case 3: js(after, T_NEAR); break;
      default: jo(after, T_NEAR); break;
    }
    write_body(below(4), true);
    L(after);
  }

  void write_body(int statements, bool may_call) {
    while (statements-- > 0) write_statement(may_call);
  }

  void write_end() {
    pop(base_);
    for (int number = 0; number < 16; ++number) {
      if (number == rsp.getIdx() || number == base_.getIdx()) continue;
      add(base_, Reg64(number));
      rol(base_, 7);
    }
    mov(rax, base_);
    for (const Reg64& saved : {r15, r14, r13, r12, rbp, rbx}) pop(saved);
    vzeroupper();
    fninit();
    ret();
    for (Label& function : functions_) {
      L(function);
      write_body(below(5), false);
      ret();
    }
  }

  std::mt19937_64 random_;
  Reg64 base_ = rsp;  // Holds the data's address, and is not among a division's operands.
  int place_ = 0;
  std::deque<Label> functions_;
};

}  // namespace

int main(int /*count*/, char** arguments) {
  struct sigaction action {};
  action.sa_sigaction = skip_instruction;
  action.sa_flags = SA_SIGINFO;
  for (const int signal : {SIGSEGV, SIGFPE}) sigaction(signal, &action, nullptr);
  auto* data = static_cast<char*>(
      mmap(nullptr, kDataBytes + kPage, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  mprotect(data, kDataBytes, PROT_READ | PROT_WRITE);
  // At a fixed place, since addresses of code get into the checksum.
  auto* code = static_cast<char*>(mmap(reinterpret_cast<void*>(0x1'0000'0000), kCodeBytes,
                                       PROT_READ | PROT_WRITE | PROT_EXEC,
                                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0));

  const int first = std::atoi(arguments[1]);
  for (int seed = first; seed < first + std::atoi(arguments[2]); ++seed) {
    const Program program(seed, std::atoi(arguments[3]), data, code);
    std::uint64_t sum = program.getCode<std::uint64_t (*)()>()();
    for (int at = 0; at < kDataBytes; ++at) sum = sum * 31 + data[at];
    std::printf("%d: %016lx after %lu faults\n", seed, sum, faults);
  }
}
