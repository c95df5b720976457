#include "util/half.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace caprock {

float half_to_float(uint16_t half) {
  const uint32_t sign = (half & 0x8000U) << 16;
  const uint32_t magnitude = half & 0x7fffU;
  if (magnitude >= 0x7c00) return std::bit_cast<float>(sign | 0x7f800000 | magnitude << 13);
  // Scaling moves the exponent to single precision's bias and normalises denormals.
  return std::bit_cast<float>(sign | magnitude << 13) * 0x1p112F;
}

uint16_t to_half(double value, Rounding rounding) {
  const uint16_t sign = std::signbit(value) ? 0x8000 : 0;
  if (std::isnan(value)) return sign | 0x7e00;
  if (std::isinf(value)) return sign | 0x7c00;
  if (value == 0) return sign;

  const bool away = rounding == (sign ? Rounding::down : Rounding::up);
  const bool nearest = rounding == Rounding::nearest_even;
  const int exponent = std::max(std::ilogb(value), -14);
  if (exponent > 15) return sign | (away || nearest ? 0x7c00 : 0x7bff);

  const double steps = std::ldexp(std::abs(value), 10 - exponent);
  const double rounded = nearest ? std::nearbyint(steps)
                         : away  ? std::ceil(steps)
                                 : std::floor(steps);
  // The significand's leading bit carries into the exponent field.
  return sign | (((exponent + 14) << 10) + static_cast<int>(rounded));
}

}  // namespace caprock
