#include "compiler/nir/interp/range.h"

#include <cfloat>
#include <random>

#include <gtest/gtest.h>

#include "util/gpu_math.h"

namespace caprock::nir::interp {
namespace {

TEST(Range, HoldsEveryWayOfComputing) {
  const Arithmetic math(32);
  std::mt19937 random(1);
  std::uniform_real_distribution<float> any(-4, 4);
  const auto point = [](float x) { return Range{x, x}; };
  for (int round = 0; round < 2000; ++round) {
    const float a = any(random);
    const float b = any(random);
    const float c = any(random);
    const float positive = std::abs(a);
    const Range sum = math.add(math.mul(point(a), point(b)), point(c));
    const std::pair<Range, float> cases[] = {
        {sum, a * b + c},
        {sum, std::fma(a, b, c)},
        {math.div(point(a), point(b)), a / b},
        {math.div(point(a), point(b)), gpu_math::divide(a, b)},
        {math.sqrt(point(positive)), gpu_math::rcp(gpu_math::rsq(positive))},
        {math.pow(point(positive), point(b)), std::pow(positive, b)},
        {math.pow(point(positive), point(b)), gpu_math::pow(positive, b)},
        {math.sin(point(a * 100)), gpu_math::sin(a * 100)},
        {math.cos(point(a)), gpu_math::cos(a)},
    };
    for (const auto& [range, value] : cases)
      ASSERT_TRUE(range.contains(value)) << a << ' ' << b << ' ' << c;
  }
}

TEST(Range, IsNoWiderThanVulkanAllows) {
  const Arithmetic math(32);
  EXPECT_TRUE(math.add({1, 1}, {2.5, 2.5}).is_point());
  EXPECT_TRUE(math.mul({0, 0}, {1, 2}).is_point());
  const Range third = math.div({1, 1}, {3, 3});
  EXPECT_FALSE(third.is_point());
  EXPECT_LT(third.high - third.low, 2 * FLT_EPSILON);
}

TEST(Range, GivesUpWhereResultsAreUndefined) {
  const Arithmetic math(32);
  for (const Range range :
       {math.div({1, 1}, {-1, 1}), math.sqrt({-1e-9, 1}), math.pow({-1, -1}, {2, 2}),
        math.pow({0, 0}, {0, 0}), math.mul({1e30, 1e30}, {1e30, 1e30})})
    EXPECT_FALSE(range.is_finite());
}

}  // namespace
}  // namespace caprock::nir::interp
