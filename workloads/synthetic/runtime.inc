// runtime.hpp, for workloads in assembly. The runtime keeps nothing in registers across `workload`.
.intel_syntax noprefix

.set SYS_SCHED_YIELD, 24
.set SYS_GETUID, 102

// The values arrive in rdi, rsi and rdx, in the order of these lines.
.macro parameter name, value, most=-1
  .pushsection .rodata
.Lname\@: .asciz "\name"
  .section .data
  .quad .Lname\@, \value, \most
  .popsection
.endm

.macro function name
  .type \name, @function
  .balign 16
\name:
.endm

.macro end name
  .size \name, . - \name
.endm

// `count` turns of a loop, and so count - 1 taken branches. Uses rcx.
.macro spin count
  mov rcx, \count
.Lspin\@:
  dec rcx
  jnz .Lspin\@
.endm

// Steps the generator of runtime.hpp. Uses rcx.
.macro next_random state
  movabs rcx, 6364136223846793005
  imul \state, rcx
  movabs rcx, 1442695040888963407
  add \state, rcx
.endm

.globl parameters, workload
.data
.balign 8
parameters:
.subsection 1
  .skip 2 * 24
.subsection 0
.text
