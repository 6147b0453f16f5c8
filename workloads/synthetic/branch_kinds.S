// Every kind of branch that a program can make, in its common encodings and in random order, so
// that no stretch of the trace is like another.
#include "workloads/synthetic/runtime.inc"

parameter rounds, 100000
parameter seed, 1

// Starts a piece that the main loop may pick. Each ends by going to .Lnext.
.set PIECES, 0
.macro piece
  .pushsection .rodata.pieces, "a"
  .quad .Lpiece\@
  .popsection
  .set PIECES, PIECES + 1
  int3
.Lpiece\@:
.endm

.section .rodata.pieces, "a"
.balign 8
.Lpieces:

.data
.balign 8
.Lleaf_pointer: .quad leaf
.Lnext_pointer: .quad .Lnext

.bss
.Lbuffer: .skip 8

.text

function leaf
  inc r8
  ret
end leaf

function prefixed_leaf
  add r8, 2
  rep ret
end prefixed_leaf

function pop_argument
  add r8, [rsp + 8]
  ret 8
end pop_argument

function nested
  call leaf
  call 1f
1:
  pop rax
  jmp prefixed_leaf
end nested

// r9 counts the rounds, rsi is random, rdx holds 1 to 4 from it, and r8 sums up the path.
function workload
  mov r9, rdi
  xor r8d, r8d
.Lround:
  next_random rsi
  mov rdx, rsi
  shr rdx, 40
  and edx, 3
  inc edx
  mov rax, rsi
  shr rax, 48
  imul eax, eax, OFFSET .Lpiece_count
  shr eax, 16
  jmp [.Lpieces + 8 * rax]

piece
  spin rdx
  jmp .Lnext
piece
  cmp edx, 2
  {disp32} ja .Lnext
  inc r8
  {disp32} jmp .Lnext
piece
  mov ecx, edx
1:
  loop 1b
  jmp .Lnext
piece
  lea ecx, [rdx - 1]
  jrcxz 1f
  inc r8
1:
  jmp 2f
2:
  jmp .Lnext
piece
  call leaf
  bnd call prefixed_leaf
  jmp .Lnext
piece
  push rdx
  .byte 0x67  // As the linker pads a call that it has made direct.
  call pop_argument
  call nested
  jmp .Lnext
piece
  call 1f
1:
  pop rax
  jmp [.Lnext_pointer]
piece
  lea r10, [prefixed_leaf]
  call r10
  call [.Lleaf_pointer]
  jmp .Lnext
piece
  lea r10, [.Lnext]
  notrack jmp r10
piece
  lea rdi, [.Lbuffer]
  lea ecx, [rdx - 1]
  rep stosb
  jmp .Lnext
piece
  cmp edx, 1
  jne .Lnext
  mov eax, SYS_GETUID
  syscall

.Lnext:
  lea r8, [r8 + 2 * r8]
  dec r9
  jnz .Lround
  mov rax, r8
  ret
end workload

.set .Lpiece_count, PIECES
