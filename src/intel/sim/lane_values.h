#pragma once

// Between the bits of an operand and a working type: int64_t, float or double.

#include <array>
#include <cstdint>
#include <cstring>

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

// Results in the destination's type, one after the other.
struct Converted {
  template <class Stored>
  void set(size_t lane, Stored value) {
    std::memcpy(&bytes[lane * sizeof value], &value, sizeof value);
  }
  // Above the `size` bytes of a lane come others.
  uint64_t get(size_t lane, unsigned size) const {
    uint64_t value = 0;
    std::memcpy(&value, &bytes[lane * size], sizeof value);
    return value;
  }

  alignas(16) std::array<uint8_t, kMaxLanes * 8> bytes;
};

template <class T>
void convert_lanes(const Lanes<T>& values, unsigned count, Conversion conversion, Converted& out);

// All ones in the lanes of `outcome`, and zero in the others.
void convert_outcome(uint32_t outcome, unsigned count, Type type, Converted& out);

void store_lanes(uint8_t* registers, const Place& destination, uint32_t lanes,
                 const Converted& values);

// Compares results with zero.
uint32_t test_lanes(CondMod condition, Type type, const Converted& values, unsigned count);

}  // namespace caprock::intel
