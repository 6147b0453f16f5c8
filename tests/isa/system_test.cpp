// What the host cannot be asked about: rings, interrupts, levels, and state across instructions.
#include <utility>

#include "common/error.hpp"
#include "isa/system/interrupt.hpp"
#include "tests/isa/cpu_fixture.hpp"

namespace lbrsim::isa::test {
namespace {

using namespace rflags;
using namespace vectors;
using testing::AllOf, testing::ElementsAre, testing::HasSubstr, testing::ThrowsMessage;

const Bytes kIretq{0x48, 0xCF}, kCpuid{0x0F, 0xA2}, kRdmsr{0x0F, 0x32}, kWrmsr{0x0F, 0x30};

class Rings : public CpuTest {
 protected:
  static constexpr u64 kIdt = 0xFFFF'8000'0000'0000, kTss = kIdt + kPageSize;
  static constexpr u64 kHandler = kIdt + 2 * kPageSize, kStackTop = kIdt + 4 * kPageSize;
  static constexpr u64 kNmiStackTop = kStackTop - 1024;
  static constexpr u8 kTimer = 0x20;
  // A gate's type byte.
  static constexpr u64 kInterruptGate = 0x8E, kTrapGate = 0x8F, kUserGate = 0xEE;

  Rings() {
    for (u64 page = kIdt; page < kStackTop; page += kPageSize) {
      computer.map(page, page_entry::kWritable);
    }
    cpu.system.idt = {kIdt, kPageSize - 1};
    cpu.system.task_state_segment = kTss + 4;  // Which aligns its fields.
    quadword(kTss + 8) = kStackTop;
    quadword(kTss + 40) = kNmiStackTop;
    computer.write(kHandler, kIretq);
    cpu.regs.rip = kText;
    cpu.regs.flags.unpack(kUserFlags);
  }

  void set_gate(u8 vector, u64 type, u64 stack_index = 0) {
    quadword(kIdt + 16 * vector) = field(kHandler, 31, 16) << 48 | type << 40 | stack_index << 32 |
                                   u64{kKernelCode} << 16 | field(kHandler, 15, 0);
    quadword(kIdt + 16 * vector + 8) = kHandler >> 32;
  }

  std::vector<u64> stack_up_to(u64 top) {
    std::vector<u64> words;
    for (u64 at = gpr[kRsp]; at < top; at += 8) words.push_back(quadword(at));
    return words;
  }

  static constexpr u64 kUserFlags = kAlwaysOne | kInterrupt | kCarry | kDirection;
};

TEST_F(Rings, AnInterruptEntersRing0OnItsStackAndIretqUndoesIt) {
  set_gate(kTimer, kInterruptGate);
  enter_interrupt(cpu, kTimer);
  EXPECT_EQ(cpu.regs.rip, kHandler);
  EXPECT_FALSE(cpu.in_user_mode());
  EXPECT_EQ(cpu.regs.flags.pack(), kUserFlags & ~kInterrupt);
  EXPECT_THAT(stack_up_to(kStackTop),
              ElementsAre(kText, kUserCode, kUserFlags, kUnmapped, kUserStack));

  ASSERT_EQ(step(), kNoFault);
  EXPECT_EQ(cpu.regs.rip, kText);
  EXPECT_TRUE(cpu.in_user_mode());
  EXPECT_EQ(cpu.regs.flags.pack(), kUserFlags);
  EXPECT_EQ(gpr[kRsp], kUnmapped);
}

TEST_F(Rings, AFaultInRing0AlignsTheSameStackAndPushesItsErrorCode) {
  set_gate(kPageFault, kTrapGate);
  cpu.set_code_segment(kKernelCode);
  gpr[kRsp] = kStackTop - 104;
  enter_interrupt(cpu, kPageFault, 2);
  EXPECT_THAT(stack_up_to(kStackTop - 112),
              ElementsAre(2, kText, kKernelCode, kUserFlags, kStackTop - 104, cpu.system.ss));
  EXPECT_EQ(cpu.regs.flags.pack(), kUserFlags);
}

TEST_F(Rings, AnNmiHasItsOwnStackAndBlocksOthersUntilIretq) {
  set_gate(kNmi, kInterruptGate, 1);
  enter_interrupt(cpu, kNmi);
  EXPECT_EQ(gpr[kRsp], kNmiStackTop - 40);
  EXPECT_TRUE(cpu.system.nmi_blocked);
  ASSERT_EQ(step(), kNoFault);
  EXPECT_FALSE(cpu.system.nmi_blocked);
}

TEST_F(Rings, AMissingGateStopsTheRun) {
  EXPECT_THAT([&] { enter_interrupt(cpu, kTimer); },
              ThrowsMessage<Error>(AllOf(HasSubstr("vector 32"), HasSubstr("0x400000"))));
}

TEST_F(Rings, IntNeedsAGateThatIsOpenToUsers) {
  for (const auto& [code, vector] : {std::pair{Bytes{0xCD, 0x80}, 0x80}, {Bytes{0xCC}, 3}}) {
    cpu.set_code_segment(kUserCode);
    set_gate(vector, kInterruptGate);
    load(code);
    EXPECT_EQ(step(), kGeneralProtection);
    EXPECT_EQ(error_code, vector * 8U + 2);
    set_gate(vector, kUserGate);
    EXPECT_EQ(step(), kNoFault);
    EXPECT_EQ(cpu.regs.rip, kHandler);
    EXPECT_EQ(quadword(gpr[kRsp]), end);
  }
}

TEST_F(Rings, SyscallAndSysretFollowTheirMsrs) {
  load({0x0F, 0x05});
  EXPECT_EQ(step(), kInvalidOpcode);
  cpu.system.efer |= msr::kEferSyscall;
  cpu.system.star = u64{kUserCode - 16} << 48 | u64{kKernelCode} << 32;
  cpu.system.lstar = kHandler;
  cpu.system.syscall_flag_mask = kInterrupt | kDirection;
  computer.write(kHandler, Bytes{0x48, 0x0F, 0x07});  // sysretq

  ASSERT_EQ(step(), kNoFault);
  EXPECT_EQ(cpu.regs.rip, kHandler);
  EXPECT_EQ(cpu.system.cs, kKernelCode);
  EXPECT_EQ(cpu.regs.flags.pack(), kAlwaysOne | kCarry);
  EXPECT_EQ(gpr[kRcx], end);
  EXPECT_EQ(gpr[kR11], kUserFlags);

  ASSERT_EQ(step(), kNoFault);
  EXPECT_EQ(cpu.regs.rip, end);
  EXPECT_EQ(cpu.system.cs, kUserCode);
  EXPECT_EQ(cpu.system.ss, kUserStack);
  EXPECT_EQ(cpu.regs.flags.pack(), kUserFlags);
}

TEST_F(Rings, IretqGivesUsersNoPrivilege) {
  const auto return_to = [&](u64 code_segment) {
    gpr[kRsp] = kHeap;
    for (u64 at = kHeap;
         const u64 word : {kText + 2, code_segment, u64{0}, kHeap, u64{kUserStack}}) {
      quadword(std::exchange(at, at + 8)) = word;
    }
    return run(kIretq);
  };
  EXPECT_EQ(return_to(kKernelCode), kGeneralProtection);
  EXPECT_EQ(return_to(kUserCode), kNoFault);
  EXPECT_EQ(cpu.regs.flags.pack(), kAlwaysOne | kInterrupt);
}

TEST_F(Rings, MsrsGoThroughEdxAndEaxAndUnknownOnesFault) {
  cpu.set_code_segment(kKernelCode);
  computer.msrs[gpr[kRcx] = 0x1D9] = 0x1111'1111'2222'2222;
  ASSERT_EQ(run(kRdmsr), kNoFault);
  std::swap(gpr[kRax], gpr[kRdx]);
  ASSERT_EQ(run(kWrmsr), kNoFault);
  EXPECT_EQ(computer.msrs[0x1D9], 0x2222'2222'1111'1111U);
  ++gpr[kRcx];
  EXPECT_EQ(run(kRdmsr), kGeneralProtection);
  EXPECT_EQ(run(kWrmsr), kGeneralProtection);
}

TEST_F(Rings, RdtscGivesTheSimulatedTime) {
  ASSERT_EQ(run({0x0F, 0x31}), kNoFault);
  EXPECT_EQ(gpr[kRdx], Computer::kTimeStamp >> 32);
  EXPECT_EQ(gpr[kRax], Computer::kTimeStamp & low_bits(32));
}

TEST_F(Rings, OnlyRing0LearnsTheModelFromCpuid) {
  for (const u16 segment : {kUserCode, kKernelCode}) {
    cpu.set_code_segment(segment);
    gpr[kRax] = Computer::kModelLeaf;
    ASSERT_EQ(run(kCpuid), kNoFault);
    EXPECT_EQ(gpr[kRax], segment == kKernelCode ? 1U : 0U);
  }
}

class AtEachLevel : public CpuTest, public testing::WithParamInterface<Level> {
 protected:
  AtEachLevel() : CpuTest(GetParam()) {}

  bool has_cpuid_bit(u32 leaf, Gpr answer, unsigned index) {
    gpr[kRax] = leaf;
    gpr[kRcx] = 0;
    EXPECT_EQ(run(kCpuid), kNoFault);
    return (gpr[answer] & bit(index)) != 0;
  }
};

// The levels are the psABI's, and the bits are the manual's.
TEST_P(AtEachLevel, AFeatureRunsIfAndOnlyIfCpuidOffersIt) {
  struct Feature {
    const char* mnemonic;
    std::optional<Level> level;
    u32 leaf;
    Gpr answer;
    unsigned index;
    Bytes code;
  };
  constexpr u32 kExtended = 0x8000'0001;
  using enum Level;
  const std::vector<Feature> features{
      {"fld1", baseline, 1, kRdx, 0, {0xD9, 0xE8}},
      {"cmpxchg8b", baseline, 1, kRdx, 8, {0x0F, 0xC7, 0x0E}},
      {"cmovz", baseline, 1, kRdx, 15, {0x0F, 0x44, 0xC0}},
      {"emms", baseline, 1, kRdx, 23, {0x0F, 0x77}},
      {"fxsave", baseline, 1, kRdx, 24, {0x0F, 0xAE, 0x06}},
      {"addps", baseline, 1, kRdx, 25, {0x0F, 0x58, 0xC0}},
      {"addpd", baseline, 1, kRdx, 26, {0x66, 0x0F, 0x58, 0xC0}},
      {"haddpd", v2, 1, kRcx, 0, {0x66, 0x0F, 0x7C, 0xC0}},
      {"fisttp", v2, 1, kRcx, 0, {0xDB, 0x0E}},
      {"pshufb", v2, 1, kRcx, 9, {0x66, 0x0F, 0x38, 0x00, 0xC0}},
      {"cmpxchg16b", v2, 1, kRcx, 13, {0x48, 0x0F, 0xC7, 0x0E}},
      {"ptest", v2, 1, kRcx, 19, {0x66, 0x0F, 0x38, 0x17, 0xC0}},
      {"crc32", v2, 1, kRcx, 20, {0xF2, 0x0F, 0x38, 0xF0, 0xC0}},
      {"popcnt", v2, 1, kRcx, 23, {0xF3, 0x0F, 0xB8, 0xC0}},
      {"lahf", v2, kExtended, kRcx, 0, {0x9F}},
      {"vfmadd132ps", v3, 1, kRcx, 12, {0xC4, 0xE2, 0x79, 0x98, 0xC0}},
      {"movbe", v3, 1, kRcx, 22, {0x0F, 0x38, 0xF0, 0x06}},
      {"xgetbv", v3, 1, kRcx, 27, {0x0F, 0x01, 0xD0}},
      {"vaddps", v3, 1, kRcx, 28, {0xC5, 0xFC, 0x58, 0xC0}},
      {"vcvtph2ps", v3, 1, kRcx, 29, {0xC4, 0xE2, 0x79, 0x13, 0xC0}},
      {"andn", v3, 7, kRbx, 3, {0xC4, 0xE2, 0x78, 0xF2, 0xC0}},
      {"vpaddb", v3, 7, kRbx, 5, {0xC5, 0xFD, 0xFC, 0xC0}},
      {"bzhi", v3, 7, kRbx, 8, {0xC4, 0xE2, 0x78, 0xF5, 0xC0}},
      {"vpclmulqdq", {}, 1, kRcx, 1, {0xC4, 0xE3, 0x79, 0x44, 0xC0, 0}},
      {"aesenc", {}, 1, kRcx, 25, {0x66, 0x0F, 0x38, 0xDC, 0xC0}},
      {"rdrand", {}, 1, kRcx, 30, {0x0F, 0xC7, 0xF0}},
      {"zmm0", {}, 7, kRbx, 16, {0x62, 0xF1, 0x7C, 0x48, 0x58, 0xC0}},
      {"rdtscp", {}, kExtended, kRdx, 27, {0x0F, 0x01, 0xF9}},
  };
  gpr[kRsi] = kHeap;
  for (const Feature& feature : features) {
    SCOPED_TRACE(feature.mnemonic);
    const bool offered = feature.level && *feature.level <= GetParam();
    EXPECT_EQ(has_cpuid_bit(feature.leaf, feature.answer, feature.index), offered);
    gpr[kRcx] = 0;
    EXPECT_EQ(run(feature.code), offered ? kNoFault : kInvalidOpcode);
    if (offered) continue;
    EXPECT_THAT(cpu.invalid_opcode_reason,
                AllOf(HasSubstr(feature.mnemonic), HasSubstr("0x400000"), HasSubstr("isa.level")));
  }
}

TEST_P(AtEachLevel, LzcntIsBsrUnlessItIsOffered) {
  const bool offered = GetParam() == Level::v3;
  EXPECT_EQ(has_cpuid_bit(0x8000'0001, kRcx, 5), offered);
  gpr[kRax] = 8;
  ASSERT_EQ(run({0xF3, 0x0F, 0xBD, 0xC0}), kNoFault);
  EXPECT_EQ(gpr[kRax], offered ? 28U : 3U);
}

std::string level_name(const testing::TestParamInfo<Level>& test) {
  return std::array{"baseline", "v2", "v3"}[test.index];
}

INSTANTIATE_TEST_SUITE_P(Isa, AtEachLevel, testing::Values(Level::baseline, Level::v2, Level::v3),
                         level_name);

using Decoding = CpuTest;

TEST_F(Decoding, WhatIsNotImplementedIsNamedWhenItIsReached) {
  load({0xFF, 0xC1, 0x0F, 0x03, 0xC3});  // inc ecx; lsl eax, ebx
  ASSERT_EQ(step(), kNoFault);
  EXPECT_EQ(gpr[kRcx], 1U);
  EXPECT_THAT([&] { step(); },
              ThrowsMessage<Error>(
                  AllOf(HasSubstr("lsl eax"), HasSubstr("0f 03 c3"), HasSubstr("0x400002"))));
}

TEST_F(Decoding, AnInstructionHasAtMost15Bytes) {
  Bytes nop(14, 0x3E);
  nop.push_back(0x90);
  EXPECT_EQ(run(nop), kNoFault);
  nop.insert(nop.begin(), 0x3E);
  EXPECT_EQ(run(nop), kGeneralProtection);
}

using X87 = CpuTest;

const Bytes kOneOverZero{0xD9, 0xE8, 0xD9, 0xEE, 0xDE, 0xF9};  // fld1; fldz; fdivp
constexpr u16 kDividedByZero = 4;

TEST_F(X87, AnUnmaskedExceptionIsRaisedByTheNextInstructionThatWaits) {
  cpu.regs.x87.control &= ~kDividedByZero;
  EXPECT_EQ(run(kOneOverZero), kNoFault);
  EXPECT_EQ(run({0xDF, 0xE0, 0x9B}), kX87Error);  // fnstsw ax; fwait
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
