#include <gtest/gtest.h>

#include "compiler/nir/opt/tests/passes.h"

namespace caprock::nir::test {
namespace {

TEST(DeadControlFlow, FollowsConstantsThroughPhisInOneWalk) {
  expect_pass(named("simplify"), R"(
    %a = load_scratch 0
    if false { store_scratch %a, 4 }
    %p = phi %a, 3
    %c = ieq %p, 3
    if %c { store_scratch %p, 8 } else { store_scratch %a, 12 }
  )",
              "store_scratch 3, 8");
}

TEST(DeadControlFlow, HoistsNothingAboveAnOperandFromATakenBranch) {
  const auto shader = parse_shader(R"(
    if true {
      %a = load_scratch 0
      %x = fneg %a
      store_scratch %x, 4
    }
    %p = phi %a, 0
    %y = fneg %p
    store_scratch %y, 8
  )");
  EXPECT_TRUE(named("simplify")(*shader));
  expect_valid(*shader);
}

TEST(DeadControlFlow, DropsWhatFollowsATakenJump) {
  expect_pass(named("opt_dead_cf"), R"(
    loop {
      %i = phi 0, %next
      store_scratch %i, 0
      if true { break }
      %next = iadd %i, 1
    }
  )",
              "loop {\nstore_scratch 0, 0\nbreak\n}");
}

TEST(DeadControlFlow, KnowsAConditionInsideItsBranch) {
  expect_pass(named("opt_dead_cf"), R"(
    %a = load_scratch 0
    %c = ieq %a, 3
    if %c {
      if %c { store_scratch 1, 0 } else { store_scratch 2, 0 }
    }
  )",
              "%a = load_scratch 0\n%c = ieq %a, 3\nif %c { store_scratch 1, 0 }");
}

TEST(DeadCode, RemovesALoopThatNothingDependsOn) {
  expect_pass(named("opt_dce"), R"(
    %n = load_scratch 0
    loop {
      %i = phi 0, %next
      %done = ige %i, %n
      if %done { break }
      %next = iadd %i, 1
    }
    store_scratch 1, 0
  )",
              "store_scratch 1, 0");
}

TEST(DeadCode, KeepsTheExitsOfALoopWhoseValueIsUsed) {
  expect_no_progress(named("opt_dce"), R"(
    %n = load_scratch 0
    loop {
      %i = phi 0, %next
      %done = ige %i, %n
      if %done { break }
      %next = iadd %i, 1
    }
    store_scratch %i, 0
  )");
}

TEST(Flatten, TurnsCheapBranchesIntoSelects) {
  expect_pass(named("opt_peephole_select"), R"(
    shader: fragment
    %a = load_input 0 (base=32)
    %c = flt %a, 0.5
    if %c { %x = fmul %a, %a } else { terminate }
    %r = phi %x, %a
    store_output %r, 0 (base=4)
  )",
              R"(
    shader: fragment
    %a = load_input 0 (base=32)
    %c = flt %a, 0.5
    %x = fmul %a, %a
    %n = inot %c
    terminate_if %n
    %r = bcsel %c, %x, %a
    store_output %r, 0 (base=4)
  )");
}

TEST(Flatten, KeepsTheGuardOfAnIndexedLoad) {
  expect_no_progress(named("opt_peephole_select"), R"(
    %i = load_scratch 0
    %c = ult %i, 64
    if %c { %x = load_ubo 0, %i }
    %r = phi %x, 0
    store_scratch %r, 0
  )");
}

TEST(Branches, PutTheJumpFirstAndTheRestAfter) {
  expect_pass(named("opt_if"), R"(
    loop {
      %a = load_scratch 0
      %c = ieq %a, 3
      if %c { store_scratch 1, 0 } else { break }
      continue
    }
  )",
              R"(
    loop {
      %a = load_scratch 0
      %c = ieq %a, 3
      %n = inot %c
      if %n { break }
      store_scratch 1, 0
    }
  )");
}

TEST(Branches, MergeWhenNestedOrAdjacent) {
  expect_pass(named("opt_if"), R"(
    %a = load_scratch 0
    %c = ilt %a, 3
    if %c {
      %d = ine %a, 1
      if %d { store_scratch 1, 0 }
    }
    %e = ieq %a, 9
    if %e { store_scratch 2, 0 }
    if %e { store_scratch 3, 4 }
  )",
              R"(
    %a = load_scratch 0
    %c = ilt %a, 3
    %d = ine %a, 1
    %both = iand %c, %d
    if %both { store_scratch 1, 0 }
    %e = ieq %a, 9
    if %e {
      store_scratch 2, 0
      store_scratch 3, 4
    }
  )");
}

TEST(CodeMotion, HoistsInvariantsButNotGuardedLoads) {
  expect_pass(named("opt_licm"), R"(
    %a = load_scratch 0
    loop {
      %x = load_scratch 4
      %c = ieq %x, 0
      if %c { break }
      %s = imul %a, %a
      %u = load_ubo 0, %s
      store_scratch %u, 4
    }
  )",
              R"(
    %a = load_scratch 0
    %s = imul %a, %a
    loop {
      %x = load_scratch 4
      %c = ieq %x, 0
      if %c { break }
      %u = load_ubo 0, %s
      store_scratch %u, 4
    }
  )");
}

TEST(CodeMotion, SinksIntoTheBranchThatNeedsAValue) {
  expect_pass(named("opt_sink"), R"(
    %a = load_scratch 0
    %c = ieq %a, 0
    %s = imul %a, %a
    %t = iadd %s, 1
    store_scratch 0, 8
    if %c { store_scratch %t, 4 }
  )",
              R"(
    %a = load_scratch 0
    store_scratch 0, 8
    %c = ieq %a, 0
    if %c {
      %s = imul %a, %a
      %t = iadd %s, 1
      store_scratch %t, 4
    }
  )");
}

TEST(CodeMotion, LeavesTheOperandOfADerivativeOutsideABranch) {
  expect_no_progress(named("opt_sink"), R"(
    shader: fragment
    %a = load_input 0 (base=32)
    %s = fmul %a, %a
    %c = flt %a, 0.5
    if %c {
      %d = ddx %s
      store_scratch %d, 0
    }
  )");
}

}  // namespace
}  // namespace caprock::nir::test
