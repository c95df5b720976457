#include <cstring>
#include <vector>

#include <gtest/gtest.h>

#include "compiler/nir/lower/lower.h"
#include "compiler/nir/opt/tests/passes.h"

namespace caprock::nir::test {
namespace {

TEST(Forwarding, ReusesAStoredValueAndDropsAnOverwrittenStore) {
  expect_pass(named("opt_forward_memory"), R"(
    %i = load_scratch 0
    %j = iadd %i, 4
    store_shared 1, %j
    store_shared 2, %i
    %x = load_shared %i (base=4)
    %y = iadd %x, 5
    store_shared %y, %j
  )",
              R"(
    %i = load_scratch 0
    %j = iadd %i, 4
    store_shared 2, %i
    %y = iadd 1, 5
    store_shared %y, %j
  )");
}

TEST(Forwarding, StopsAtWhatMayWriteTheSameBytes) {
  for (const char* between : {"store_ssbo 1, 1, 0", "%j = load_scratch 4\nstore_ssbo 1, 0, %j",
                              "%o = ssbo_atomic 0, 0, 1", "barrier (execution_scope=WORKGROUP)",
                              "store_ssbo 1:8, 0, 2"}) {
    expect_no_progress(named("opt_forward_memory"),
                       fmt::format("%x = load_ssbo 0, 0\n{}\n%y = load_ssbo 0, 0", between));
  }
  expect_no_progress(named("opt_forward_memory"), R"(
    %x = load_ssbo 0, 0
    loop {
      %y = load_ssbo 0, 0
      store_ssbo %x, 0, %y
    }
  )");
  expect_no_progress(
      named("opt_forward_memory"),
      "%x = load_ssbo 0, 0 (access=volatile)\n%y = load_ssbo 0, 0 (access=volatile)");
}

TEST(Forwarding, KeepsAStoreThatMayBeTheLast) {
  expect_no_progress(named("opt_forward_memory"), R"(
    shader: fragment
    store_ssbo 1, 0, 0
    %c = load_front_face
    terminate_if %c
    store_ssbo 2, 0, 0
  )");
}

TEST(Vectorizing, MergesNeighbouringLoadsAndStores) {
  const auto shader = parse_shader(R"(
    %i = load_push_constant 0
    %next = iadd %i, 1
    %high = ishl %next, 2
    %low = imul %i, 4
    %y = load_ssbo 0, %high
    %x = load_ssbo 0, %low
    store_shared %x, %high
    store_shared %y, %low
  )");
  EXPECT_TRUE(named("opt_load_store_vectorize")(*shader));
  named("simplify")(*shader);
  expect_shader(*shader, R"(
    %i = load_push_constant 0
    %next = iadd %i, 1
    %high = ishl %next, 2
    %low = ishl %i, 2
    %start = iadd %high, -4
    32x2 %v = load_ssbo 0, %start
    %w = vec2 %v.y, %v.x
    store_shared %w, %low
  )");
}

TEST(Vectorizing, DoesNotCrossAnAccessThatMayOverlap) {
  expect_no_progress(named("opt_load_store_vectorize"),
                     "%x = load_ssbo 0, 0\nstore_ssbo 7, 0, 4\n%y = load_ssbo 0, 4");
  expect_no_progress(named("opt_load_store_vectorize"),
                     "store_ssbo 7, 0, 0\n%y = load_ssbo 1, 8\nstore_ssbo %y, 0, 4");
}

TEST(Vectorizing, KeepsALoadBehindTheKillThatGuardsIt) {
  expect_no_progress(named("opt_load_store_vectorize"), R"(
    shader: fragment
    %x = load_ssbo 0, 0
    %c = ieq %x, 0
    terminate_if %c
    %y = load_ssbo 0, 4
  )");
}

TEST(Shrinking, DropsComponentsAtBothEnds) {
  expect_pass(named("opt_shrink_vectors"), R"(
    32x4 %v = load_ubo 0, 16 (align_mul=16)
    %s = iadd %v.y, %v.z
    store_scratch %s, 0
  )",
              R"(
    32x2 %v = load_ubo 0, 20 (align_mul=16, align_offset=4)
    %s = iadd %v.x, %v.y
    store_scratch %s, 0
  )");
}

std::string filled_in_branches(std::string_view afterwards) {
  return fmt::format(R"(
    decl_var uint[8] table
    %i = load_local_invocation_index
    %c = ult %i, 2
    store_deref &table[0], 5
    if %c {{ store_deref &table[1], 6 }} else {{ store_deref &table[1], 7 }}
    {}
    %x = load_deref &table[%i]
    store_scratch %x, 0
  )",
                     afterwards);
}

TEST(ConstantArrays, GetOneTableForEachWayOfFillingThem) {
  const auto shader = parse_shader(filled_in_branches(""));
  EXPECT_TRUE(named("opt_large_constants")(*shader));
  CompileContext context;
  lower_indexed_arrays(*shader, {}, context);
  EXPECT_EQ(count(*shader, "load_constant"), 1U);
  std::vector<uint32_t> words(shader->constant_data.size() / 4);
  std::memcpy(words.data(), shader->constant_data.data(), words.size() * 4);
  EXPECT_EQ(words, (std::vector<uint32_t>{5, 0, 0, 0, 0, 0, 0, 0, 5, 6, 0, 0,
                                          0, 0, 0, 0, 5, 7, 0, 0, 0, 0, 0, 0}));
}

TEST(ConstantArrays, StayWhereTheTableWouldDependOnThePath) {
  for (const char* store : {"store_deref &table[3], 8", "store_deref &table[%i], 8"})
    expect_no_progress(named("opt_large_constants"), filled_in_branches(store));
}

}  // namespace
}  // namespace caprock::nir::test
