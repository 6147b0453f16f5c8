// The x87's state across instructions, which trials of one instruction do not see.
#include "common/system_registers.hpp"
#include "tests/isa/cpu_fixture.hpp"

namespace lbrsim::isa::test {
namespace {

using X87 = CpuTest;

const Bytes kOneOverZero{0xD9, 0xE8, 0xD9, 0xEE, 0xDE, 0xF9};  // fld1; fldz; fdivp
constexpr u16 kDividedByZero = 4;

TEST_F(X87, AnUnmaskedExceptionIsRaisedByTheNextInstructionThatWaits) {
  cpu.regs.x87.control &= ~kDividedByZero;
  EXPECT_EQ(run(kOneOverZero), kNoFault);
  EXPECT_EQ(run({0xDF, 0xE0, 0x9B}), vectors::kX87Error);  // fnstsw ax; fwait
  EXPECT_EQ(cpu.regs.rip, kText + 2);
  EXPECT_EQ(run({0xDB, 0xE2, 0x9B}), kNoFault);  // fnclex; fwait
}

TEST_F(X87, ClearedFlagsDoNotComeBackFromTheHost) {
  ASSERT_EQ(run(kOneOverZero), kNoFault);
  ASSERT_EQ(run(kOneOverZero), kNoFault);
  EXPECT_EQ(cpu.regs.x87.status, kDividedByZero);
  ASSERT_EQ(run({0xDB, 0xE2, 0xD9, 0xE8, 0xD8, 0xC0}), kNoFault);  // fnclex; fld1; fadd st0, st0
  EXPECT_EQ(cpu.regs.x87.status, 0);
}

// The manuals call them undefined, but every CPU keeps them and compilers rely on that.
TEST_F(X87, APopKeepsTheConditionCodesOfAComparison) {
  constexpr u16 kEqual = bit(14);
  ASSERT_EQ(run({0xD9, 0xEE, 0xD9, 0xE4}), kNoFault);  // fldz; ftst
  asm volatile("fninit");
  gpr[kRbx] = kHeap;
  ASSERT_EQ(run({0xDD, 0x1B}), kNoFault);  // fstp qword [rbx]
  EXPECT_EQ(cpu.regs.x87.status, kEqual);
}

}  // namespace
}  // namespace lbrsim::isa::test
