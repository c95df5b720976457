#include "util/gpu_math.h"

#include <numbers>

namespace caprock::gpu_math {
namespace {

// In [-0.5, 0.5], exactly. Adding zero drops the sign of a zero, which reduction would also lose.
double reduce(float turns) { return static_cast<double>(turns - std::nearbyint(turns)) + 0.0; }

}  // namespace

float exp2(float x) { return static_cast<float>(std::exp2(static_cast<double>(x))); }

float log2(float x) { return static_cast<float>(std::log2(static_cast<double>(x))); }

float sin_turns(float turns) {
  double angle = reduce(turns);
  // Folding onto the first quadrant gives both ends of the period the same zero.
  if (std::abs(angle) > 0.25) angle = std::copysign(0.5, angle) - angle;
  return static_cast<float>(std::sin(2 * std::numbers::pi * angle));
}

float cos_turns(float turns) {
  return static_cast<float>(std::sin(2 * std::numbers::pi * (0.25 - std::abs(reduce(turns)))));
}

}  // namespace caprock::gpu_math
