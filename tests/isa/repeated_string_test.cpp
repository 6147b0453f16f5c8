// What a `rep` instruction tells the timing model, a page at a time.
#include "tests/isa/cpu_fixture.hpp"

namespace lbrsim::isa::test {
namespace {

using RepeatedString = CpuTest;

TEST_F(RepeatedString, StopsAtEachPageAndSaysWhatItDid) {
  gpr[kRsi] = kText + 16;
  gpr[kRdi] = kHeap + kPageSize - 24;
  gpr[kRcx] = 5;
  load({0xF3, 0x48, 0xA5});  // rep movsq
  ASSERT_EQ(step(), kNoFault);
  EXPECT_EQ(cpu.regs.rip, kText);
  EXPECT_THAT(cpu.string_run, testing::FieldsAre(computer.host(kText + 16),
                                                 computer.host(kHeap + kPageSize - 24), 24, 3));
  ASSERT_EQ(step(), kNoFault);
  EXPECT_EQ(cpu.regs.rip, end);
  EXPECT_THAT(cpu.string_run, testing::FieldsAre(computer.host(kText + 40),
                                                 computer.host(kHeap + kPageSize), 16, 2));
}

TEST_F(RepeatedString, ThatScansReportsTheBytesUpToTheMatch) {
  *computer.host(kHeap + 9) = gpr[kRax] = 7;
  gpr[kRdi] = kHeap;
  gpr[kRcx] = 100;
  ASSERT_EQ(run({0xF2, 0xAE}), kNoFault);  // repne scasb
  EXPECT_THAT(cpu.string_run, testing::FieldsAre(computer.host(kHeap), nullptr, 10, 10));
}

TEST_F(RepeatedString, WithACountOf0TouchesNothing) {
  load({0xF3, 0xA4});  // rep movsb, from and to address 0
  EXPECT_EQ(step(), kNoFault);
  EXPECT_EQ(cpu.regs.rip, end);
  EXPECT_THAT(cpu.string_run, testing::FieldsAre(nullptr, nullptr, 0, 0));
}

}  // namespace
}  // namespace lbrsim::isa::test
