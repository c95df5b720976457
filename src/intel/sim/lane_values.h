#pragma once

// Between the bits of an operand and a working type: int64_t, float or double.

#include <cstdint>

#include "intel/sim/kernel.h"
#include "util/half.h"

namespace caprock::intel {

// The part of cr0.0 that arithmetic obeys.
struct FloatMode {
  uint32_t control;

  Rounding rounding() const {
    constexpr Rounding kModes[] = {Rounding::nearest_even, Rounding::up, Rounding::down,
                                   Rounding::toward_zero};
    return kModes[control >> 4 & 3];
  }
  bool flushes(Type type) const {
    return !(control >> (type == Type::df ? 6 : type == Type::hf ? 10 : 7) & 1);
  }
};

// With the source's modifiers. In a logic instruction, negation is a bitwise not.
template <class T>
void load_lanes(const uint8_t* registers, const Place& source, unsigned count, FloatMode mode,
                bool is_logic, Lanes<T>& values);

struct Conversion {
  Type type;
  bool saturate;
  bool is_unsigned;  // The working integers are 64 bits without a sign.
  FloatMode mode;
};

template <class T>
void convert_lanes(const Lanes<T>& values, unsigned count, const Conversion& conversion,
                   Lanes<uint64_t>& bits);

void store_lanes(uint8_t* registers, const Place& destination, uint32_t lanes,
                 const Lanes<uint64_t>& bits);

// Compares converted results with zero.
uint32_t test_lanes(CondMod condition, Type type, const Lanes<uint64_t>& bits, unsigned count);

}  // namespace caprock::intel
