// Three functions call each other in turn until `depth` calls are open, working at each level on
// the way down. Prints the calls made.
#include "workloads/synthetic/runtime.inc"

parameter rounds, 500
parameter depth, 40, 100000
parameter work, 50

.macro level name, callee
function \name
  inc rax
  spin rdx
  dec r8
  jz 1f
  call \callee
1:
  ret
end \name
.endm

level first, second
level second, third
level third, first

function workload
  xor eax, eax
.Lround:
  mov r8, rsi
  call first
  dec rdi
  jnz .Lround
  ret
end workload
