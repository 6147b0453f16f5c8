#include "app/analysis/branch_filter.hpp"

#include <gtest/gtest.h>

#include "tests/app/analysis/script.hpp"

namespace lbrsim::analysis {
namespace {

using namespace kernel::branch_filter;
using enum BranchKind;

TEST(Filter, NamesMeanWhatPerfSays) {
  const auto kinds = [](u64 names) {
    const BranchFilter filter({.enabled = true, .branch_filter = names | kUser | kKernel});
    std::vector<BranchKind> wanted;
    for (u8 kind = 0; kind <= static_cast<u8>(nmi); ++kind) {
      if (filter.wants({.kind = BranchKind{kind}})) wanted.push_back(BranchKind{kind});
    }
    return wanted;
  };
  EXPECT_EQ(kinds(kCall), (std::vector{call, zero_length_call}));
  EXPECT_EQ(kinds(kZeroLengthCall), std::vector{zero_length_call});
  EXPECT_EQ(kinds(kIndirectCall | kIndirectJump), (std::vector{indirect_jump, indirect_call}));
  EXPECT_EQ(kinds(kAnyReturn), (std::vector{ret, sysret, iret}));
  EXPECT_EQ(kinds(kAnyCall), (std::vector{call, zero_length_call, indirect_call, syscall,
                                          software_interrupt, exception, interrupt, nmi}));
  EXPECT_EQ(kinds(kAny | kNoTx), kinds(kAny));
  EXPECT_TRUE(kinds(kAny | kInTx).empty());
}

TEST(Filter, RingsAreInheritedAndAUserFilterWantsNoKernelAddress) {
  const BranchFilter user({.enabled = true, .count_user = true, .branch_filter = kAny});
  const BranchFilter ring0({.enabled = true, .count_user = true, .branch_filter = kAny | kKernel});
  constexpr u64 kHead = 0x100, kBack = 0x140;
  const Path entry{.from = kHead, .to = kKernelText, .kind = syscall};
  const Path exit{.from = kKernelText, .to = kHead, .kind = sysret};
  const Path local{.from = kBack, .to = kHead, .kind = jump};
  EXPECT_TRUE(user.wants(local));
  EXPECT_FALSE(user.wants(entry));
  EXPECT_FALSE(user.wants(exit));
  EXPECT_FALSE(ring0.wants(local));
  EXPECT_TRUE(ring0.wants(entry));
  EXPECT_FALSE(ring0.wants(exit));
}

}  // namespace
}  // namespace lbrsim::analysis
