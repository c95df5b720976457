#pragma once

#include <cstdint>

namespace caprock {

enum class Rounding : uint8_t { nearest_even, toward_zero, up, down };

float half_to_float(uint16_t half);

// Takes a double so that the result is rounded once, whatever the source's width.
uint16_t to_half(double value, Rounding rounding = Rounding::nearest_even);

}  // namespace caprock
