// Start-up, parameters and output for the synthetic workloads, in place of a C library.
#include "workloads/synthetic/runtime.hpp"

namespace lbrsim::synthetic {
namespace {

constexpr int kStdout = 1;
constexpr int kStderr = 2;

void system_call(u64 number, u64 first, const void* second = nullptr, u64 third = 0) {
  asm volatile("syscall"
               : "+a"(number)
               : "D"(first), "S"(second), "d"(third)
               : "rcx", "r11", "memory");
}

[[noreturn]] void exit_with(int status) {
  constexpr u64 kExitGroup = 231;
  system_call(kExitGroup, status);
  __builtin_unreachable();
}

void print(int stream, const char* text) {
  constexpr u64 kWrite = 1;
  u64 length = 0;
  while (text[length] != 0) ++length;
  system_call(kWrite, stream, text, length);
}

void print_line(int stream, u64 number) {
  char line[22];
  char* start = line + sizeof line;
  *--start = 0;
  *--start = '\n';
  do {
    *--start = static_cast<char>('0' + number % 10);
    number /= 10;
  } while (number != 0);
  print(stream, start);
}

// 0 unless `text` is all digits and fits.
u64 parse_number(const char* text) {
  u64 number = 0;
  for (; *text != 0; ++text) {
    if (*text < '0' || *text > '9' || number >= ~u64{0} / 10) return 0;
    number = number * 10 + (*text - '0');
  }
  return number;
}

bool assign(Parameter& parameter, const char* argument) {
  for (const char* name = parameter.name; *name != 0; ++name) {
    if (*argument++ != *name) return false;
  }
  if (*argument != '=') return false;
  const u64 value = parse_number(argument + 1);
  if (value == 0 || value > parameter.most) return false;
  parameter.value = value;
  return true;
}

[[noreturn]] void refuse(const char* argument) {
  print(kStderr, argument);
  print(kStderr, ": expected NAME=NUMBER, from 1 up, with one of these names:\n");
  for (const Parameter& parameter : parameters) {
    if (parameter.name == nullptr) break;
    print(kStderr, "  ");
    print(kStderr, parameter.name);
    print(kStderr, ", at most ");
    print_line(kStderr, parameter.most);
  }
  exit_with(2);
}

void apply(const char* argument) {
  for (Parameter& parameter : parameters) {
    if (parameter.name != nullptr && assign(parameter, argument)) return;
  }
  refuse(argument);
}

}  // namespace

extern "C" [[noreturn]] void start(const char* const* arguments) {
  while (*++arguments != nullptr) apply(*arguments);
  print_line(kStdout, workload(parameters[0].value, parameters[1].value, parameters[2].value));
  exit_with(0);
}

// A jump and no call, so that `workload` is the only call open beneath a workload's own.
asm(R"(
  .text
  .globl _start
  .type _start, @function
_start:
  lea 8(%rsp), %rdi
  push $0
  jmp start
  .size _start, . - _start
)");

}  // namespace lbrsim::synthetic
