#pragma once

#include <cmath>
#include <cstdint>
#include <iterator>
#include <random>

#include "compiler/nir/float_ops.h"
#include "util/bits.h"

namespace caprock::nir {

inline uint64_t edge_float(std::mt19937_64& random, unsigned bits) {
  static constexpr double kValues[] = {0,      0,      1,    1,     2,        0.5,
                                       3,      0.25,   1.5,  255,   1e-40,    6e-8,
                                       0x1p24, 0x1p31, 3e38, 65504, HUGE_VAL, NAN};
  const double value = kValues[random() % std::size(kValues)];
  return float_ops::encode({bits}, random() % 3 ? value : -value);
}

// The kinds of bits that rules go wrong on: small counts, masks, powers of two and special floats.
inline uint64_t edge_value(std::mt19937_64& random, unsigned bits) {
  const unsigned position = random() % bits;
  uint64_t value = random();
  switch (random() % 8) {
    case 0: value %= 4; break;
    case 1: value %= bits + 2; break;
    case 2: value = uint64_t{1} << position; break;
    case 3: value = low_bits(position); break;
    case 4: value = ~low_bits(position); break;
    case 5: value >>= 63 - position; break;
    case 6: value = bits >= 16 ? edge_float(random, bits) : value; break;
    default: break;
  }
  return value & low_bits(bits);
}

}  // namespace caprock::nir
