#pragma once

#include <cstdint>

#include "util/half.h"

namespace caprock::nir {

// How floats of one width behave.
struct FloatFormat {
  unsigned bits;
  bool flush = false;
  Rounding rounding = Rounding::nearest_even;
};

// SPIR-V's float execution modes. Each member is the sum of the widths (16, 32, 64) it covers.
struct FloatControls {
  uint8_t denorm_preserve = 0;
  uint8_t denorm_flush_to_zero = 0;
  uint8_t signed_zero_inf_nan_preserve = 0;
  uint8_t rounding_rte = 0;
  uint8_t rounding_rtz = 0;

  // Where no mode is given, evaluation keeps denormals and rounds to nearest even.
  FloatFormat format(unsigned bits) const {
    return {bits, (denorm_flush_to_zero & bits) != 0,
            (rounding_rtz & bits) ? Rounding::toward_zero : Rounding::nearest_even};
  }

  bool operator==(const FloatControls&) const = default;
};

}  // namespace caprock::nir
