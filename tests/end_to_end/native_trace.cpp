#include "tests/end_to_end/native_trace.hpp"

#include <fcntl.h>
#include <sys/ptrace.h>
#include <sys/reg.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <stdexcept>
#include <string_view>

namespace lbrsim::test {
namespace {

bool is_prefix(u8 byte) {
  constexpr std::string_view kLegacy = "\x26\x2e\x36\x3e\x64\x65\x66\x67\xf0\xf2\xf3";
  return (byte & 0xf0) == 0x40 || kLegacy.find(static_cast<char>(byte)) != kLegacy.npos;
}

// By the opcode map of Intel's manual. `code` is the eight bytes at `from`.
Kinds classify(u64 code, u64 from, u64 to) {
  for (; is_prefix(code); code >>= 8) ++from;
  const u8 opcode = code;
  const u8 second = code >> 8;
  const auto conditional = [&](u64 size) { return to == from + size ? kNotTaken : kConditional; };
  if ((opcode & 0xf0) == 0x70 || (opcode & 0xfc) == 0xe0) return conditional(2);
  if (opcode == 0x0f && (second & 0xf0) == 0x80) return conditional(6);
  if (opcode == 0x0f && second == 0x05) return kSystemCall;
  if (opcode == 0xe8) return to == from + 5 ? kZeroLengthCall : kCall;
  if (opcode == 0xe9 || opcode == 0xeb) return kJump;
  if (opcode == 0xc2 || opcode == 0xc3) return kReturn;
  if (opcode == 0xff && field(second, 5, 3) == 2) return kIndirectCall;
  if (opcode == 0xff && field(second, 5, 3) == 4) return kIndirectJump;
  return kNoBranch;
}

pid_t start_stopped(const Command& program) {
  const std::vector<char*> arguments = argument_vector(program);
  const pid_t child = fork();
  if (child != 0) return child;
  dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
  if (ptrace(PTRACE_TRACEME) == 0) execv(arguments[0], arguments.data());
  _exit(127);
}

// Where the child has stopped, or 0 if it has ended well.
u64 await_stop(pid_t child) {
  int status = 0;
  waitpid(child, &status, 0);
  if (WIFEXITED(status) && WEXITSTATUS(status) == 0) return 0;
  if (!WIFSTOPPED(status) || WSTOPSIG(status) != SIGTRAP) {
    throw std::runtime_error("the traced program failed with wait status " +
                             std::to_string(status));
  }
  return ptrace(PTRACE_PEEKUSER, child, RIP * sizeof(u64), nullptr);
}

}  // namespace

Trace trace_natively(const Command& program) {
  const pid_t child = start_stopped(program);
  Trace trace;
  for (u64 from = await_stop(child); from != 0;) {
    const u64 code = ptrace(PTRACE_PEEKTEXT, child, from, nullptr);
    ptrace(PTRACE_SINGLESTEP, child, nullptr, nullptr);
    const u64 to = await_stop(child);
    const Kinds kind = classify(code, from, to);
    // A `rep` instruction stops once a turn, and counts once.
    if (to != from || kind != kNoBranch) trace.push_back({from, to, kind});
    from = to;
  }
  return trace;
}

Trace only(const Trace& trace, Kinds kinds) {
  Trace kept;
  for (const Step& step : trace) {
    if ((step.kind & kinds) != 0) kept.push_back(step);
  }
  return kept;
}

}  // namespace lbrsim::test
