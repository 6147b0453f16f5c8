// Paging, the block cache, and string instructions' use of pages.
#include "tests/isa/cpu_fixture.hpp"

namespace lbrsim::isa::test {
namespace {

using namespace page_entry;
using vectors::kGeneralProtection, vectors::kPageFault;

const Bytes kLoad{0x48, 0x8B, 0x03};    // mov rax, [rbx]
const Bytes kStore{0x48, 0x89, 0x03};   // mov [rbx], rax
const Bytes kUpdate{0x48, 0x01, 0x03};  // add [rbx], rax

class Paging : public CpuTest {
 protected:
  // The page fault's error code, or kNoFault.
  int access(const Bytes& code, u64 address) {
    gpr[kRbx] = address;
    const int vector = run(code);
    if (vector == kNoFault) return kNoFault;
    EXPECT_EQ(vector, kPageFault);
    return static_cast<int>(error_code);
  }

  void take_away(u64 right, u64 address, unsigned level = 0) {
    computer.entry(address, level) &= ~right;
    cpu.flush_tlb();
  }
};

// The error code's bits are the manual's: 1 present, 2 write, 4 user, 8 reserved, 16 fetch.
TEST_F(Paging, AMissingPageGivesItsAddressAndTheKindOfAccess) {
  EXPECT_EQ(access(kLoad, kUnmapped + 5), 4);
  EXPECT_EQ(cpu.system.cr2, kUnmapped + 5);
  EXPECT_EQ(access(kStore, kUnmapped), 6);
  EXPECT_EQ(access(kUpdate, kUnmapped), 6);
  cpu.set_code_segment(kKernelCode);
  EXPECT_EQ(access(kLoad, kUnmapped), 0);
  EXPECT_EQ(access(kStore, kUnmapped), 2);
}

TEST_F(Paging, AReadOnlyPageRefusesStoresInBothRings) {
  EXPECT_EQ(access(kStore, kHeap), kNoFault);
  take_away(kWritable, kHeap);
  EXPECT_EQ(access(kLoad, kHeap), kNoFault);
  EXPECT_EQ(access(kStore, kHeap), 7);
  cpu.set_code_segment(kKernelCode);
  EXPECT_EQ(access(kStore, kHeap), 3);
}

TEST_F(Paging, WhatRing0HasJustUsedStaysClosedToUsers) {
  take_away(kUser, kHeap);
  cpu.set_code_segment(kKernelCode);
  EXPECT_EQ(access(kUpdate, kHeap), kNoFault);
  cpu.set_code_segment(kUserCode);
  EXPECT_EQ(access(kLoad, kHeap), 5);
  EXPECT_EQ(access(kStore, kHeap), 7);
}

TEST_F(Paging, EveryLevelMustGrantARight) {
  constexpr u64 kFarAway = 0x7000'0000'0000;
  computer.map(kFarAway, kUserData);
  for (unsigned level = 0; level < 4; ++level) {
    take_away(kWritable, kFarAway, level);
    EXPECT_EQ(access(kStore, kFarAway), 7) << level;
    computer.entry(kFarAway, level) |= kWritable;
    EXPECT_EQ(access(kStore, kFarAway), kNoFault) << level;
  }
}

TEST_F(Paging, DataCannotBeExecuted) {
  cpu.regs.rip = kHeap;
  EXPECT_EQ(step(), kPageFault);
  EXPECT_EQ(error_code, 21U);
  EXPECT_EQ(cpu.system.cr2, kHeap);
}

TEST_F(Paging, AFrameBeyondMemoryIsAFault) {
  computer.entry(kUnmapped) = computer.memory.size() | kPresent | kUserData;
  EXPECT_EQ(access(kLoad, kUnmapped), 13);
}

TEST_F(Paging, ANonCanonicalAddressIsAProtectionFault) {
  gpr[kRbx] = bit(47);
  EXPECT_EQ(run(kLoad), kGeneralProtection);
}

TEST_F(Paging, AStoreAcrossPagesIsAllOrNothing) {
  gpr[kRax] = ~u64{0};
  EXPECT_EQ(access(kStore, kUnmapped - 3), 6);
  EXPECT_EQ(cpu.system.cr2, kUnmapped);
  EXPECT_EQ(quadword(kUnmapped - 8), 0U);
}

TEST_F(Paging, SetsTheAccessedAndDirtyBits) {
  const auto marks = [&] { return computer.entry(kHeap) & (kAccessed | kDirty); };
  EXPECT_EQ(marks(), 0U);
  access(kLoad, kHeap);
  EXPECT_EQ(marks(), kAccessed);
  access(kStore, kHeap);
  EXPECT_EQ(marks(), kAccessed | kDirty);
}

TEST_F(Paging, LargePagesPassTheLowBitsThrough) {
  constexpr u64 kGigabyte = bit(30), kTwoMegabytes = bit(21), kOffset = 0x12'3458;
  computer.memory.write<u64>(kTwoMegabytes + kOffset, 77);
  computer.entry(kGigabyte, 1) = kTwoMegabytes | kPresent | kLarge | kUserData;
  computer.entry(2 * kGigabyte, 2) = kPresent | kLarge | kUserData;
  for (const u64 address : {kGigabyte + kOffset, 2 * kGigabyte + kTwoMegabytes + kOffset}) {
    gpr[kRax] = 0;
    EXPECT_EQ(access(kLoad, address), kNoFault);
    EXPECT_EQ(gpr[kRax], 77U);
  }
}

TEST_F(Paging, FsAddsItsBase) {
  cpu.regs.fs_base = kHeap;
  quadword(kHeap + 40) = 77;
  EXPECT_EQ(access({0x64, 0x48, 0x8B, 0x03}, 40), kNoFault);  // mov rax, fs:[rbx]
  EXPECT_EQ(gpr[kRax], 77U);
}

TEST_F(Paging, AFaultKeepsTheInstructionsBeforeIt) {
  // inc ecx; mov rax, [rbx]; inc ecx
  EXPECT_EQ(access({0xFF, 0xC1, 0x48, 0x8B, 0x03, 0xFF, 0xC1}, kUnmapped), 4);
  EXPECT_EQ(cpu.regs.rip, kText + 2);
  EXPECT_EQ(gpr[kRcx], 1U);
}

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
