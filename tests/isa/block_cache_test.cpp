// Decoded blocks never outlive the bytes or the mapping that they came from.
#include "tests/isa/cpu_fixture.hpp"

namespace lbrsim::isa::test {
namespace {

using namespace page_entry;
using vectors::kPageFault;

class CachedCode : public CpuTest {
 protected:
  static constexpr u64 kSecondPage = kText + kPageSize;

  // Leaves a decoded `mov eax, 0x01010101` at `address`.
  void cache_at(u64 address) {
    load({0xB8, 1, 1, 1, 1}, address);
    ASSERT_EQ(result_from(address), 0x0101'0101U);
  }

  u64 result_from(u64 address) {
    end = address + 5;
    EXPECT_EQ(run_from(address), kNoFault);
    return gpr[kRax];
  }

  void guest_stores_2_at(u64 address) {
    gpr[kRbx] = address;
    ASSERT_EQ(run({0xC6, 0x03, 2}), kNoFault);  // mov byte [rbx], 2
  }
};

TEST_F(CachedCode, LeavesWhenItIsRewritten) {
  guest_stores_2_at(kSecondPage);  // The page is in the TLB before it holds code.
  cache_at(kSecondPage);
  guest_stores_2_at(kSecondPage + 1);
  EXPECT_EQ(result_from(kSecondPage), 0x0101'0102U);
}

TEST_F(CachedCode, LeavesWhenItIsRewrittenThroughAnotherMapping) {
  computer.entry(kUnmapped) = (computer.entry(kSecondPage) & kFrame) | kPresent | kUserData;
  cache_at(kSecondPage);
  guest_stores_2_at(kUnmapped + 1);
  EXPECT_EQ(result_from(kSecondPage), 0x0101'0102U);
}

TEST_F(CachedCode, LeavesWhenAStringInstructionRewritesIt) {
  cache_at(kSecondPage + 100);
  gpr[kRdi] = kSecondPage + 101;
  gpr[kRcx] = 4;
  gpr[kRax] = 2;
  ASSERT_EQ(run({0xF3, 0xAA}), kNoFault);  // rep stosb
  EXPECT_EQ(result_from(kSecondPage + 100), 0x0202'0202U);
}

TEST_F(CachedCode, LeavesWhenTheHostRewritesIt) {
  cache_at(kText);
  computer.write(kText + 1, Bytes{2});
  EXPECT_EQ(result_from(kText), 0x0101'0102U);
}

TEST_F(CachedCode, SeesAChangeToTheRunningBlock) {
  gpr[kRbx] = kText + 6;
  // inc ecx; mov byte [rbx], 2; mov eax, 1
  ASSERT_EQ(run({0xFF, 0xC1, 0xC6, 0x03, 2, 0xB8, 1, 0, 0, 0}), kNoFault);
  EXPECT_EQ(gpr[kRax], 2U);
  EXPECT_EQ(gpr[kRcx], 1U);
}

TEST_F(CachedCode, SeesAChangeToEitherPageOfAnInstruction) {
  cache_at(kSecondPage - 2);
  guest_stores_2_at(kSecondPage + 2);
  EXPECT_EQ(result_from(kSecondPage - 2), 0x0201'0101U);
  guest_stores_2_at(kSecondPage - 1);
  EXPECT_EQ(result_from(kSecondPage - 2), 0x0201'0102U);
}

TEST_F(CachedCode, FollowsANewMapping) {
  cache_at(kSecondPage - 2);
  computer.map(kSecondPage, kUserText);
  computer.write(kSecondPage, Bytes{2, 2, 2, 0x0F, 0x0B});
  EXPECT_EQ(result_from(kSecondPage - 2), 0x0202'0201U);
}

TEST_F(CachedCode, DoesNotRunOnceItIsUnmapped) {
  for (const u64 address : {kSecondPage + 64, kSecondPage - 2}) {
    computer.entry(kSecondPage) |= kPresent;
    cache_at(address);
    computer.entry(kSecondPage) &= ~kPresent;
    cpu.flush_tlb();
    EXPECT_EQ(run_from(address), kPageFault);
    EXPECT_EQ(cpu.regs.rip, address);
    EXPECT_EQ(cpu.system.cr2, std::max(address, kSecondPage));
  }
}

TEST_F(CachedCode, OfRing0DoesNotRunForUsers) {
  computer.entry(kText) &= ~kUser;
  cpu.set_code_segment(kKernelCode);
  cache_at(kText);
  cpu.set_code_segment(kUserCode);
  EXPECT_EQ(run_from(kText), kPageFault);
}

TEST_F(CachedCode, IsNotReachedByAStaleLink) {
  load({0xB8, 1, 0, 0, 0}, kText + 2);
  computer.write(kText, Bytes{0xEB, 0});  // jmp to the next instruction
  const auto run_both_blocks = [&] {
    cpu.regs.rip = kText;
    Block& jump = cpu.block_at_rip();
    cpu.execute(jump);
    cpu.execute(cpu.block_after(jump));
    return gpr[kRax];
  };
  EXPECT_EQ(run_both_blocks(), 1U);
  computer.write(kText + 3, Bytes{2});
  EXPECT_EQ(run_both_blocks(), 2U);
}

}  // namespace
}  // namespace lbrsim::isa::test
