// iretq enters the instruction with every register set. A trap or fault ends it, and the signal's
// context holds the outcome.
#include "tests/isa/harness/host_cpu.hpp"

#include <asm/prctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <csetjmp>
#include <csignal>
#include <system_error>

#include "common/system_registers.hpp"

extern "C" [[noreturn]] void enter_state(const void* registers, const void* extended);

asm(R"(
  .pushsection .text
enter_state:
  mov $7, %eax
  xor %edx, %edx
  xrstor64 (%rsi)
  mov %ss, %eax
  push %rax
  push 4*8(%rdi)
  push 17*8(%rdi)
  mov %cs, %eax
  push %rax
  push 16*8(%rdi)
  .irp n, 8, 9, 10, 11, 12, 13, 14, 15
    mov \n*8(%rdi), %r\n
  .endr
  mov 0*8(%rdi), %rax
  mov 1*8(%rdi), %rcx
  mov 2*8(%rdi), %rdx
  mov 3*8(%rdi), %rbx
  mov 5*8(%rdi), %rbp
  mov 6*8(%rdi), %rsi
  mov 7*8(%rdi), %rdi
  iretq
  .popsection
)");

namespace lbrsim::isa::test {
namespace {

static_assert(offsetof(State, rip) == 16 * 8 && offsetof(State, rflags) == 17 * 8);

State* running = nullptr;
sigjmp_buf finished;

void capture(const mcontext_t& context, State& state) {
  constexpr std::array kInEncodingOrder{REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                                        REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                        REG_R12, REG_R13, REG_R14, REG_R15};
  constexpr u64 kResumeFlag = bit(16), kAvxInUse = bit(2);
  for (unsigned index = 0; index < 16; ++index) {
    state.gpr[index] = context.gregs[kInEncodingOrder[index]];
  }
  const auto vector = static_cast<u8>(context.gregs[REG_TRAPNO]);
  state.rip = context.gregs[REG_RIP] - (vector == vectors::kBreakpoint ? sizeof kInt3 : 0);
  state.rflags = context.gregs[REG_EFL] & ~kResumeFlag;
  if (vector != vectors::kBreakpoint && vector != vectors::kDebug) state.fault = vector;
  std::memcpy(&state.extended, context.fpregs, sizeof state.extended);
  if ((state.extended.header[0] & kAvxInUse) == 0) state.extended.ymm_high = {};
}

void on_signal(int number, siginfo_t*, void* context) {
  __builtin_ia32_writeeflags_u64(0);  // popf may have turned alignment checks on.
  if (running == nullptr) {           // The test itself has crashed.
    std::signal(number, SIG_DFL);
    return;
  }
  capture(static_cast<ucontext_t*>(context)->uc_mcontext, *running);
  siglongjmp(finished, 1);
}

void require(bool succeeded, const char* what) {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), what);
}

u8* at(u64 address) { return reinterpret_cast<u8*>(address); }

void map(u64 address, u64 size, int rights) {
  constexpr int kFlags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE;
  require(mmap(at(address), size, rights, kFlags, -1, 0) == at(address), "mmap");
}

bool prepare(const State& state) {
  map(kCodePage, kPageSize, PROT_READ | PROT_WRITE | PROT_EXEC);
  map(kData, kDataEnd - kData, PROT_READ | PROT_WRITE);
  std::memcpy(at(kData), state.data.data(), state.data.size());
  require(mprotect(at(kReadOnlyData), kPageSize, PROT_READ) == 0, "mprotect");
  require(syscall(SYS_arch_prctl, ARCH_SET_GS, kGsBase) == 0, "arch_prctl");

  static std::array<u8, 1 << 16> stack;
  const stack_t alternate{.ss_sp = stack.data(), .ss_size = stack.size()};
  require(sigaltstack(&alternate, nullptr) == 0, "sigaltstack");
  struct sigaction action {};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  for (const int number : {SIGTRAP, SIGSEGV, SIGBUS, SIGILL, SIGFPE}) {
    require(sigaction(number, &action, nullptr) == 0, "sigaction");
  }
  return true;
}

}  // namespace

void run_on_host_cpu(std::span<const u8> code, State& state) {
  [[maybe_unused]] static const bool prepared = prepare(state);
  std::memcpy(at(kCode), code.data(), code.size());
  std::memcpy(at(kData), state.data.data(), kReadOnlyData - kData);
  running = &state;
  if (sigsetjmp(finished, 0) == 0) enter_state(state.gpr.data(), &state.extended);
  std::memcpy(running->data.data(), at(kData), kReadOnlyData - kData);
  running = nullptr;
}

}  // namespace lbrsim::isa::test
