// Each instruction leaves a flag undefined, which the next unit reads twice. Any value will do, but
// the program fails if the two readings differ.
#include <cstdint>

extern "C" bool readings_agree(std::uint64_t value);

asm(R"(
.macro read_twice condition, instruction:vararg
  mov %rdi, %rax
  \instruction
  jmp 1f
  ud2
1:
  set\condition %cl
  j\condition 2f
  xor $1, %cl
2:
  and %ecx, %esi
.endm

  .text
readings_agree:
  mov $1, %esi
  read_twice o, shl $5, %rax
  read_twice o, rol $9, %rax
  read_twice s, imul %rax, %rax
  read_twice p, mul %rax
  read_twice c, bsf %rax, %rax
  read_twice p, bsr %rax, %rax
  mov %esi, %eax
  ret
)");

int main() {
  std::uint64_t value = 1;
  for (int round = 0; round < 100'000; ++round) {
    value = value * 6364136223846793005U + 1;
    if (!readings_agree(value)) return 1;
  }
}
