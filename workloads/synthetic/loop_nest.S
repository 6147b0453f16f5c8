// Three loops, one inside the other. Each outer turn takes middle * inner branches.
#include "workloads/synthetic/runtime.inc"

parameter outer, 10000
parameter middle, 10
parameter inner, 7

function workload
  xor eax, eax
.Louter:
  mov r8, rsi
.Lmiddle:
  spin rdx
  add rax, rdx
  dec r8
  jnz .Lmiddle
  dec rdi
  jnz .Louter
  ret
end workload
