#pragma once

// The vocabulary in which names.xml describes each operation.

#include <cstdint>

namespace caprock::nouveau {

enum class OpKind : uint8_t { plain, pseudo, flow, texture, compare };

// Which sources may be an immediate or a constant. At most one is, except in `copies`.
enum class Shape : uint8_t {
  absent,  // These chips lack the operation.
  registers,
  unary,
  binary,       // The second.
  commutative,  // The second, but the sources can change places.
  ternary,      // The second or third.
  multiply_add,
  copies,  // Any, until registers are allocated.
};

enum class SubOpNames : uint8_t {
  none,
  atomic,
  locking,
  subfm,
  shuffle,
  pixel,
  reciprocal,
  emit,
  cache,
  barrier
};

}  // namespace caprock::nouveau
