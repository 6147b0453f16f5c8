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

}  // namespace
}  // namespace lbrsim::isa::test
