// Loops for bare_machine.hpp. Each runs r15 times, with rsi and rsp pointing into free memory.
.intel_syntax noprefix
.section .rodata

.macro loop name
  .balign 64
  .globl \name
\name:
0:
.endm

.macro done
  dec r15
  jnz 0b
  mov ecx, 0x40000000
  wrmsr
.endm

loop add_chain
  .rept 20
  add rax, rbx
  .endr
done

loop multiply_chain
  .rept 10
  imul rax, rbx
  .endr
done

loop independent_multiplies
  .rept 12
  imul rax, rbx, 3
  .endr
done

loop short_multiply_chains
  imul rax, rbx, 3
  imul rdx, rax, 3
done

loop nops
  .rept 47
  nop
  .endr
done

loop multiplies_cut_by_zeroing
  .rept 4
  imul rax, rax
  xor eax, eax
  .endr
done

loop copy_chain
  .rept 5
  mov rbx, rax
  add rbx, rdx
  mov rax, rbx
  .endr
done

loop store_and_reload
  mov [rsi], rax
  mov rax, [rsi]
done

loop independent_divides
  .rept 5
  movaps xmm0, xmm1
  divsd xmm0, xmm2
  .endr
done

loop jumps
  .rept 7
  jmp 1f
1:
  .endr
done

loop pointer_chase
  mov rsi, [rsi]
done

// Fifty micro-ops, of which one loads a new line.
loop independent_misses
  mov rax, [rsi]
  add rsi, 64
  .rept 47
  nop
  .endr
done

// The return goes where the return stack does not expect.
loop wrong_return
  call 1f
  ud2
1:
  lea rax, [rip + 2f]
  mov [rsp - 64], rax
  sub rsp, 64
  ret 64
2:
done

loop msr_read
  mov ecx, 0x1c9
  rdmsr
done

loop jump_to_minus_one
  mov rax, -1
  jmp rax
done

loop far_apart_code
  .rept 255
  jmp 1f
  .balign 64
1:
  .endr
done

.globl loops_end
loops_end:

.section .note.GNU-stack, "", @progbits
