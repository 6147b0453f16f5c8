// Each round makes one system call and takes `branches` conditional branches.
#include "workloads/synthetic/runtime.inc"

parameter rounds, 20000
parameter branches, 7

function workload
  mov r8, rdi
.Lround:
  mov eax, SYS_GETUID
  syscall
  spin rsi
  dec r8
  jnz .Lround
  mov rax, rdi
  ret
end workload
