// A branch on a random bit, which any predictor gets wrong half the time. Prints the heads.
#include "workloads/synthetic/runtime.inc"

parameter rounds, 200000
parameter seed, 1

function workload
  xor eax, eax
.Lflip:
  next_random rsi
  test rsi, rsi
  js .Ltails
  inc rax
.Ltails:
  dec rdi
  jnz .Lflip
  ret
end workload
