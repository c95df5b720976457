#include <cmath>
#include <cstdlib>
#include <vector>

#include <gtest/gtest.h>

#include "util/arena.h"
#include "util/bit_set.h"
#include "util/debug_flags.h"
#include "util/half.h"
#include "util/intrusive_list.h"

namespace caprock {
namespace {

TEST(Arena, KeepsEarlierAllocationsAcrossChunks) {
  Arena arena;
  const std::string_view text = arena.copy(std::string_view("odd"));
  const std::span<uint64_t> large = arena.make_array<uint64_t>(100000);
  const double* aligned = arena.make<double>(1.5);
  EXPECT_EQ(text, "odd");
  EXPECT_EQ(large.back(), 0U);
  EXPECT_EQ(reinterpret_cast<uintptr_t>(aligned) % alignof(double), 0U);
}

TEST(BitSet, MergeReportsGrowth) {
  BitSet a(130);
  BitSet b(130);
  b.set(129);
  EXPECT_TRUE(a.merge(b));
  EXPECT_FALSE(a.merge(b));
  EXPECT_EQ(a.count(), 1U);
}

TEST(IntrusiveList, LoopBodyMayRemoveItsNode) {
  struct Node {
    int value;
    Node* prev;
    Node* next;
  };
  Node nodes[] = {{1}, {2}, {3}};
  IntrusiveList<Node> list;
  for (Node& node : nodes) list.push_back(&node);
  for (Node& node : list)
    if (node.value != 2) list.remove(&node);
  EXPECT_EQ(list.first(), &nodes[1]);
  EXPECT_EQ(list.last(), &nodes[1]);
}

TEST(Half, EveryValueRoundTrips) {
  for (uint32_t bits = 0; bits <= 0xffff; ++bits) {
    const float value = half_to_float(bits);
    if (std::isnan(value)) continue;
    ASSERT_EQ(to_half(value), bits);
  }
}

TEST(Half, RoundsByMode) {
  EXPECT_EQ(to_half(1 + 0x1p-11), 0x3c00);
  EXPECT_EQ(to_half(1 + 0x3p-11), 0x3c02);
  EXPECT_EQ(to_half(1 + 0x1p-20, Rounding::up), 0x3c01);
  EXPECT_EQ(to_half(65520), 0x7c00);
  EXPECT_EQ(to_half(1e9, Rounding::toward_zero), 0x7bff);
}

TEST(DebugFlags, UnknownFlagWarnsAndOthersCount) {
  constexpr DebugFlag kFlags[] = {{"one", 1, ""}, {"two", 2, ""}};
  setenv("CAPROCK_TEST_FLAGS", "two, three", 1);
  testing::internal::CaptureStderr();
  EXPECT_EQ(read_debug_flags("CAPROCK_TEST_FLAGS", kFlags), 2U);
  EXPECT_NE(testing::internal::GetCapturedStderr().find("'three'"), std::string::npos);
}

}  // namespace
}  // namespace caprock
