// A long chain of blocks that each jump to the next: blocks + 1 edges, all equally hot.
#include "workloads/synthetic/runtime.inc"

.set MOST_BLOCKS, 32768
.set BLOCK_BYTES, 32

parameter rounds, 100
parameter blocks, 8192, MOST_BLOCKS

function workload
  xor eax, eax
  imul rsi, rsi, -BLOCK_BYTES
  lea rsi, [rsi + .Lend_of_chain]
  jmp rsi

  .balign BLOCK_BYTES, 0xcc
  .rept MOST_BLOCKS
  inc rax
  jmp 1f
  .balign BLOCK_BYTES, 0xcc
1:
  .endr
.Lend_of_chain:
  dec rdi
  jz .Ldone
  jmp rsi
.Ldone:
  ret
end workload
