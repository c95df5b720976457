#pragma once

// What vISA and G4 operands and instructions have in common.

#include <cstdint>

#include "intel/isa/inst.h"

namespace caprock::visa {

using intel::is_float;
using intel::is_signed_int;
using intel::Type;
using intel::type_bytes;

// Which element each channel takes. Evenly spaced elements, and so every destination, are spelled
// <stride;1,0>.
struct Region {
  static constexpr Region linear(unsigned stride) { return {static_cast<uint8_t>(stride), 1, 0}; }

  constexpr unsigned element(unsigned channel) const {
    return channel / width * vstride + channel % width * hstride;
  }
  constexpr bool is_linear() const { return width == 1 && vstride != intel::kVxH; }
  constexpr bool is_scalar() const { return *this == linear(0); }
  constexpr bool is_packed() const { return *this == linear(1); }
  // In an indirect source: each row has an address of its own.
  constexpr bool is_vxh() const { return vstride == intel::kVxH; }

  // The simplest spelling that gives the first `channels` the same elements.
  constexpr Region simplified(unsigned channels) const {
    if (channels == 1) return linear(0);
    if (is_vxh()) return *this;
    if (width == 1) return linear(vstride);
    return width >= channels || vstride == width * hstride ? linear(hstride) : *this;
  }

  bool operator==(const Region&) const = default;

  uint8_t vstride = 1;
  uint8_t width = 1;
  uint8_t hstride = 0;
};

// `negate` is a bitwise not in logic instructions.
enum class Modifier : uint8_t { none, negate, abs, negate_abs };

// The channels that an instruction runs on.
struct Lanes {
  static constexpr Lanes scalar() { return {1, 0, true}; }
  static constexpr Lanes unmasked(unsigned count) { return {static_cast<uint8_t>(count), 0, true}; }

  constexpr Lanes part(unsigned first, unsigned count) const {
    return {static_cast<uint8_t>(count), static_cast<uint8_t>(offset + first), no_mask};
  }

  bool operator==(const Lanes&) const = default;

  uint8_t size = 1;
  uint8_t offset = 0;
  bool no_mask = false;
};

// Whether each channel follows its own flag bit, or all follow a vote.
enum class PredicateControl : uint8_t { each, any, all };

constexpr Type integer_type(unsigned bytes, bool is_signed) {
  const int size = bytes == 8 ? 3 : static_cast<int>(bytes / 2);
  return static_cast<Type>(static_cast<int>(is_signed ? Type::b : Type::ub) + size);
}
constexpr Type unsigned_type(unsigned bytes) { return integer_type(bytes, false); }

}  // namespace caprock::visa
