// The guest's floating point runs on the host's unit. Neither may notice the other.
#include <bit>
#include <cfenv>

#include "tests/isa/cpu_fixture.hpp"

namespace lbrsim::isa::test {
namespace {

constexpr u32 kDefault = 0x1F80, kFlags = 0x3F, kDivideByZero = 0x04, kInexact = 0x20;
constexpr u32 kRoundUp = 0x4000, kFlushDenormals = 0x8040, kMaskShift = 7;

// 1/3 is 0x1.5555...p-2 without end, so the nearest double is below it.
constexpr double kThirdBelow = 0x1.5555555555555p-2, kThirdAbove = 0x1.5555555555556p-2;

class Mxcsr : public CpuTest {
 protected:
  void TearDown() override { std::fesetenv(FE_DFL_ENV); }

  // divsd xmm0, xmm1
  int divide(double dividend, double divisor) {
    std::memcpy(cpu.regs.ymm[0].bytes.data(), &dividend, sizeof dividend);
    std::memcpy(cpu.regs.ymm[1].bytes.data(), &divisor, sizeof divisor);
    return run({0xF2, 0x0F, 0x5E, 0xC1});
  }

  double xmm0() const { return std::bit_cast<std::array<double, 4>>(cpu.regs.ymm[0].bytes)[0]; }

  static u32 host_modes() { return __builtin_ia32_stmxcsr() & ~kFlags; }
};

TEST_F(Mxcsr, GuestsModesDoNotReachTheHost) {
  cpu.regs.mxcsr = kDefault | kRoundUp | kFlushDenormals;
  ASSERT_EQ(divide(1, 3), kNoFault);
  EXPECT_EQ(xmm0(), kThirdAbove);
  EXPECT_EQ(host_modes(), kDefault);
}

TEST_F(Mxcsr, GuestsModesDoNotReachTheHostThroughAFault) {
  cpu.regs.mxcsr = (kDefault | kRoundUp) & ~(kDivideByZero << kMaskShift);
  ASSERT_EQ(divide(1, 0), vectors::kSimdError);
  EXPECT_EQ(host_modes(), kDefault);
}

TEST_F(Mxcsr, HostsModesDoNotReachTheGuest) {
  cpu.regs.mxcsr = kDefault | kInexact;
  std::fesetround(FE_UPWARD);
  ASSERT_EQ(divide(1, 3), kNoFault);
  EXPECT_EQ(xmm0(), kThirdBelow);
  EXPECT_EQ(host_modes(), kDefault | kRoundUp);
}

TEST_F(Mxcsr, HostsFlagsDoNotReachTheGuest) {
  __builtin_ia32_ldmxcsr(kDefault | kFlags);
  ASSERT_EQ(divide(1, 2), kNoFault);
  EXPECT_EQ(cpu.regs.mxcsr, kDefault);
}

TEST_F(Mxcsr, FlagIsRaisedAgainAfterTheGuestClearsIt) {
  for (int round = 0; round < 2; ++round) {
    cpu.regs.mxcsr = kDefault;
    ASSERT_EQ(divide(1, 3), kNoFault);
    ASSERT_EQ(divide(1, 3), kNoFault);
    EXPECT_EQ(cpu.regs.mxcsr, kDefault | kInexact);
  }
}

TEST_F(Mxcsr, DotProductThatFaultsSaysWhy) {
  constexpr u32 kOverflow = 0x08;
  cpu.regs.mxcsr = kDefault & ~(kOverflow << kMaskShift);
  const auto operand =
      std::bit_cast<decltype(VectorRegister::bytes)>(std::array{1e200, 1., 0., 0.});
  cpu.regs.ymm[0].bytes = operand;
  EXPECT_EQ(run({0x66, 0x0F, 0x3A, 0x41, 0xC0, 0x31}), vectors::kSimdError);  // dppd xmm0, xmm0
  EXPECT_NE(cpu.regs.mxcsr & kOverflow, 0U);
  EXPECT_EQ(cpu.regs.ymm[0].bytes, operand);
}

}  // namespace
}  // namespace lbrsim::isa::test
