// Works, leaves `depth` calls by a jump as longjmp does, and works as long again. The LBR's call
// stack is right for the first half of the run, and holds the abandoned calls in the second.
#include "workloads/synthetic/runtime.inc"

parameter work, 500000
parameter depth, 5, 100000

function before
  spin rdi
  ret
end before

function after
  spin rdi
  ret
end after

function abandoned
  dec rsi
  jz .Ljump
  call abandoned
  ud2
.Ljump:
  mov rsp, r8
  jmp r9
end abandoned

function workload
  call before
  mov rax, rsi
  mov r8, rsp
  lea r9, [.Llanding]
  call abandoned
  ud2
.Llanding:
  call after
  ret
end workload
