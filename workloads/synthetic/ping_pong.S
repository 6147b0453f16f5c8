// Opens `depth` calls, and there yields the CPU `rounds` times, taking `branches` conditional
// branches between one yield and the next. Two of these side by side take turns.
#include "workloads/synthetic/runtime.inc"

parameter rounds, 1000
parameter branches, 500
parameter depth, 1, 100000

function descend
  dec rdx
  jz .Lplay
  call descend
  ret
.Lplay:
  mov r8, rdi
.Lround:
  spin rsi
  mov eax, SYS_SCHED_YIELD
  syscall
  dec r8
  jnz .Lround
  ret
end descend

function workload
  call descend
  mov rax, rdi
  ret
end workload
