// What the host cannot be asked about: rings, interrupts and system registers.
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

}  // namespace
}  // namespace lbrsim::isa::test
