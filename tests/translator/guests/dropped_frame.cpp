// A function drops its own frame, which first shows at a branch that is not taken. A spare
// return then takes the frame from the LBR too, so that later samples can be right.
extern "C" void outer();

asm(R"(
  .text
outer:
  call inner
  ud2
inner:
  add $8, %rsp
  test %rsp, %rsp
  jz outer
  .rept 20
  imul %eax, %eax
  .endr
  lea 1f(%rip), %rax
  push %rax
  ret
1:
  ret
)");

int main() {
  for (int round = 0; round < 20'000; ++round) outer();
}
