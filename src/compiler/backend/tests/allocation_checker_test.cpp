#include "compiler/backend/allocation_checker.h"

#include <gtest/gtest.h>

namespace caprock::backend {
namespace {

#ifndef NDEBUG

using Checker = AllocationChecker;
constexpr uint32_t kA = 0;
constexpr uint32_t kB = 1;

// Value A is written to cell 0 before a loop and read in it; the loop then writes B.
Checker loop_writing(uint32_t cell) {
  Checker checker;
  checker.begin_block();
  checker.write({0, kA});
  checker.add_edge(0, 1);
  checker.begin_block();
  checker.read({0, kA}, 7, 1);
  checker.write({cell, kB});
  checker.add_edge(1, 1);
  return checker;
}

TEST(AllocationChecker, FindsALoopCarriedClobber) {
  EXPECT_TRUE(loop_writing(1).check().empty());
  const auto found = loop_writing(0).check();
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(found[0].instruction, 7U);
  EXPECT_TRUE(found[0].only_after_back_edge);
}

// The then side writes B over A, which only the else side reads.
Checker branch_writing_as(Checker::Owner owner) {
  Checker checker;
  checker.begin_block();
  checker.write({0, kA});
  checker.add_edge(0, 1);
  checker.add_edge(0, 2);
  checker.begin_block();
  checker.write({.cell = 0, .value = kB, .owner = owner});
  checker.add_edge(1, 3);
  checker.begin_block();
  checker.read({0, kA}, 0, 0);
  checker.add_edge(2, 3);
  checker.begin_block();
  return checker;
}

TEST(AllocationChecker, OnlyWritesOfOtherLanesCrossToTheOtherBranch) {
  EXPECT_TRUE(branch_writing_as(0).check().empty());
  EXPECT_EQ(branch_writing_as(8).check().size(), 1U);
  EXPECT_EQ(branch_writing_as(Checker::kUnmasked).check().size(), 1U);
}

// A lives in slot 9. A branch rewrites it through cell 0 and stores all lanes back.
Checker spill_in_branch(bool fills_first) {
  Checker checker;
  checker.begin_block();
  checker.write({1, kA});
  checker.copy({9, 1});
  checker.add_edge(0, 1);
  checker.add_edge(0, 2);
  checker.begin_block();
  if (fills_first) checker.copy({.cell = 0, .value = 9, .owner = Checker::kUnmasked});
  checker.write({0, kA});
  checker.copy({.cell = 9, .value = 0, .owner = Checker::kUnmasked});
  checker.add_edge(1, 2);
  checker.begin_block();
  checker.copy({2, 9});
  checker.read({2, kA}, 0, 0);
  return checker;
}

TEST(AllocationChecker, UnmaskedSpillNeedsTheOtherLanesFilled) {
  EXPECT_TRUE(spill_in_branch(true).check().empty());
  EXPECT_EQ(spill_in_branch(false).check().size(), 1U);
}

TEST(AllocationChecker, MaskedSpillKeepsAValueThatBeganUnmasked) {
  Checker checker;
  checker.begin_block();
  checker.write({.cell = 1, .value = kA, .owner = Checker::kUnmasked});
  checker.copy({.cell = 9, .value = 1, .owner = Checker::kUnmasked});
  checker.add_edge(0, 1);
  checker.add_edge(0, 2);
  checker.begin_block();
  checker.write({0, kA});
  checker.copy({9, 0});
  checker.add_edge(1, 2);
  checker.begin_block();
  checker.copy({2, 9});
  checker.read({2, kA}, 0, 0);
  EXPECT_TRUE(checker.check().empty());
}

TEST(AllocationChecker, RewritingAValueMakesItsSlotStale) {
  Checker checker;
  checker.begin_block();
  checker.write({0, kA});
  checker.copy({9, 0});
  checker.write({0, kA});
  checker.copy({1, 9});
  checker.read({1, kA}, 0, 0);
  const auto found = checker.check();
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(found[0].held, Checker::kStale);
}

TEST(AllocationChecker, PartialWriteNeedsTheOldValue) {
  for (uint32_t cell : {0, 1}) {
    Checker checker;
    checker.begin_block();
    checker.write({0, kA});
    checker.write_part({cell, kA});
    checker.read({cell, kA}, 0, 0);
    EXPECT_EQ(checker.check().size(), cell);
  }
}

TEST(AllocationChecker, APartialWriteMayBeTheFirstOnItsPath) {
  Checker checker;
  checker.begin_block();
  checker.add_edge(0, 1);
  checker.add_edge(0, 2);
  checker.begin_block();
  checker.write({0, kA});
  checker.add_edge(1, 3);
  checker.begin_block();
  checker.write_part({0, kA});
  checker.add_edge(2, 3);
  checker.begin_block();
  checker.read({0, kA}, 0, 0);
  EXPECT_TRUE(checker.check().empty());
}

#endif

}  // namespace
}  // namespace caprock::backend
