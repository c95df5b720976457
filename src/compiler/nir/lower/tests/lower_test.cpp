// The form that each pass leaves. The front end's tests check that results stay the same.

#include "compiler/nir/lower/lower.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "compiler/nir/tests/fixture.h"

namespace caprock::nir::test {
namespace {

using testing::HasSubstr;

template <class Pass>
std::unique_ptr<Shader> after(Pass pass, std::string_view text) {
  std::unique_ptr<Shader> shader = parse_shader(text);
  EXPECT_TRUE(pass(*shader));
  expect_valid(*shader);
  return shader;
}

bool lower_bit_size_exactly(Shader& shader, const CompilerOptions& options) {
  return lower_bit_size(shader, options, true);
}

Pass with(bool (*pass)(Shader&, const CompilerOptions&), const CompilerOptions& options = {}) {
  return [=](Shader& shader) { return pass(shader, options); };
}

TEST(Returns, WhatFollowsMovesIntoTheOtherBranch) {
  expect_pass(lower_returns, R"(
    1 %c = elect
    if %c { return }
    store_shared 1, 0
  )",
              R"(
    1 %c = elect
    if %c {} else { store_shared 1, 0 }
  )");
}

TEST(Returns, FromALoopWithPhisBecomeBreaksAndAFlag) {
  const auto shader = after([](Shader& s) { return lower_returns(s) && lower_vars_to_ssa(s); }, R"(
    loop {
      %i = phi 0, %next
      %found = ieq %i, 3
      if %found { return }
      %next = iadd %i, 1
      %done = ige %next, 8
      if %done { break }
    }
    store_shared %next, 0
  )");
  EXPECT_EQ(count(*shader, "return"), 0U);
  EXPECT_EQ(count(*shader, "break"), 2U);
  EXPECT_EQ(count(*shader, "if"), 3U);
}

TEST(VarsToSsa, MakesPhisOnlyForWhatIsRead) {
  expect_pass(lower_vars_to_ssa, R"(
    decl_var uint kept
    decl_var uint local
    store_deref &kept, 0
    loop {
      %old = load_deref &kept
      store_deref &local, %old
      %copy = load_deref &local
      %next = iadd %copy, 1
      %done = uge %next, 9
      if %done { break }
      store_deref &kept, %next
    }
    %last = load_deref &kept
    store_shared %last, 0
  )",
              R"(
    loop {
      %old = phi 0, %next
      %next = iadd %old, 1
      %done = uge %next, 9
      if %done { break }
    }
    store_shared %old, 0
  )");
}

TEST(VarsToSsa, ContinuesAndPartialWritesReachTheHeader) {
  const auto shader = after(lower_vars_to_ssa, R"(
    decl_var uvec2 v
    store_deref &v, (1, 2)
    loop {
      32x2 %seen = load_deref &v
      store_shared %seen, 0
      1 %c = elect
      if %c {
        store_deref &v, (3, 4) (wrmask=y)
        continue
      }
      store_deref &v[0], 5
    }
  )");
  EXPECT_EQ(count(*shader, "phi"), 1U);
  EXPECT_EQ(count(*shader, "vec2"), 2U);
  EXPECT_TRUE(shader->entry->locals.empty());
}

TEST(VarsToSsa, AnIndexPinsOnlyItsOwnArray) {
  const auto shader = after(lower_vars_to_ssa, R"(
    decl_type struct S { uint plain @0, uint[4] indexed @4 }
    decl_var S s
    %i = load_local_invocation_index
    store_deref &s.plain, 1
    store_deref &s.indexed[2], 2
    %a = load_deref &s.plain
    %b = load_deref &s.indexed[%i]
    store_shared %a, %b
  )");
  EXPECT_EQ(count(*shader, "store_deref"), 1U);
  EXPECT_EQ(count(*shader, "load_deref"), 1U);
}

TEST(VarCopies, BecomeLoadsAndStoresOfLeaves) {
  const auto shader = after(lower_var_copies, R"(
    decl_var mat2[3] a
    decl_var mat2[3] b
    copy_deref &a, &b
  )");
  EXPECT_EQ(count(*shader, "store_deref"), 6U);
  EXPECT_EQ(count(*shader, "copy_deref"), 0U);
}

TEST(IndexedArrays, SizeAndContentsChooseThePlace) {
  CompileContext context{.options = {.remarks = true}};
  const auto shader = after([&](Shader& s) { return lower_indexed_arrays(s, {}, context); }, R"(
    decl_var uint[4] small
    decl_var uint[32] table
    decl_var uint[32] large
    %i = load_local_invocation_index
    store_deref &small[1], %i
    store_deref &table[1], 7
    %a = load_deref &small[%i]
    %b = load_deref &table[%a]
    line 12
    store_deref &large[%i], %b
    %c = load_deref &large[3]
    store_shared %c, 0
  )");
  EXPECT_FALSE(has_temporary_variables(*shader));
  EXPECT_EQ(count(*shader, "bcsel"), 3U);
  EXPECT_EQ(shader->constant_data.at(4), 7);
  EXPECT_EQ(shader->info.scratch_size, 128U);
  ASSERT_EQ(context.remarks.size(), 2U);
  EXPECT_THAT(context.remarks[1].text, HasSubstr("'large' goes to scratch memory (128 bytes)"));
  EXPECT_EQ(context.remarks[1].line, 12U);
}

TEST(AccessSizes, AlignmentAndWriteMaskCutAStore) {
  expect_pass(with(lower_access_sizes, {.align_vector_accesses = true}), R"(
    32x4 %v = load_shared 0 (align_mul=16)
    store_shared %v, 0 (base=20, wrmask=xyz, align_mul=16, align_offset=4)
  )",
              R"(
    32x4 %v = load_shared 0 (align_mul=16)
    %x = mov %v.x
    store_shared %x, 0 (base=20, align_mul=16, align_offset=4)
    %yz = vec2 %v.y, %v.z
    store_shared %yz, 0 (base=24, align_mul=16, align_offset=8)
  )");
  expect_no_progress(with(lower_access_sizes), "32x3 %v = load_ssbo 0, 4\n8 %b = load_ssbo 0, 1");
}

TEST(AccessSizes, UniformDataIsReadInWords) {
  expect_pass(with(lower_access_sizes), R"(
    16 %h = load_push_constant 0 (base=6, range=2, align_mul=16, align_offset=6)
    store_shared %h, 0
  )",
              R"(
    %word = load_push_constant 0 (base=4, range=4, align_mul=16, align_offset=4)
    %high = ushr %word, 16
    %h = u2u16 %high
    store_shared %h, 0
  )");
}

TEST(NonUniform, OnlyADivergentSlotGetsALoop) {
  const auto shader = after(lower_non_uniform_access, R"(
    %own = load_local_invocation_index
    %same = load_push_constant 0 (range=4)
    %a = load_ubo %own, 0 (access=non-uniform)
    %b = load_ubo %same, 0 (access=non-uniform)
    store_shared %a, %b
  )");
  EXPECT_EQ(count(*shader, "loop"), 1U);
  EXPECT_EQ(count(*shader, "read_first_invocation"), 1U);
}

TEST(Widths, ATargetThatHasThemKeepsThem) {
  constexpr std::string_view kText = R"(
    64 %wide = load_shared 0
    8 %narrow = load_shared 8
    %a = imul %wide, %wide
    %b = ushr %narrow, 9
  )";
  const CompilerOptions rich{.has_int8 = true, .has_int64 = true};
  expect_no_progress(with(lower_int64, rich), kText);
  expect_no_progress(with(lower_bit_size_exactly, rich), kText);
  EXPECT_EQ(count(*after(with(lower_int64), kText), "umul_high"), 1U);
  EXPECT_EQ(count(*after(with(lower_bit_size_exactly), kText), "u2u8"), 1U);
}

}  // namespace
}  // namespace caprock::nir::test
