// Byte-masked stores next to a bad page, where real CPUs differ from one another.
#include "tests/isa/cpu_fixture.hpp"

namespace lbrsim::isa::test {
namespace {

class MaskedStore : public CpuTest {
 protected:
  // maskmovdqu xmm0, xmm1, with only the first 8 of the 16 bytes mapped.
  int store_first(unsigned count) {
    gpr[kRdi] = kUnmapped - 8;
    cpu.regs.ymm[0].bytes.fill(0xAB);
    std::fill_n(cpu.regs.ymm[1].bytes.begin(), count, 0x80);
    return run({0x66, 0x0F, 0xF7, 0xC1});
  }
};

TEST_F(MaskedStore, IgnoresABadPageUnderUnselectedBytes) {
  EXPECT_EQ(store_first(7), kNoFault);
  EXPECT_EQ(quadword(kUnmapped - 8), 0x00AB'ABAB'ABAB'ABABU);
}

TEST_F(MaskedStore, StoresNothingIfASelectedByteFaults) {
  EXPECT_EQ(store_first(9), vectors::kPageFault);
  EXPECT_EQ(cpu.system.cr2, kUnmapped);
  EXPECT_EQ(quadword(kUnmapped - 8), 0U);
}

}  // namespace
}  // namespace lbrsim::isa::test
