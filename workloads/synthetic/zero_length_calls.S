// Each round makes `calls` ordinary calls, and the first callee finds its own address as 32-bit
// position-independent code does: by a call to the next instruction, which never returns.
#include "workloads/synthetic/runtime.inc"

parameter rounds, 100000
parameter calls, 3

function find_own_address
  call 1f
1:
  pop rdx
  inc rax
  ret
end find_own_address

function leaf
  ret
end leaf

function workload
  xor eax, eax
.Lround:
  call find_own_address
  mov rcx, rsi
.Lcall:
  dec rcx
  jz .Lnext
  call leaf
  jmp .Lcall
.Lnext:
  dec rdi
  jnz .Lround
  ret
end workload
