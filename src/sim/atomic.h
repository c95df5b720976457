#pragma once

#include <cstdint>

namespace caprock::sim {

enum class AtomicOp : uint8_t {
  iadd,
  imin,
  umin,
  imax,
  umax,
  iand,
  ior,
  ixor,
  xchg,
  cmpxchg,
  fadd,
  fmin,
  fmax,
  fcmpxchg,
  inc_wrap,  // old >= operand ? 0 : old + 1
  dec_wrap,  // old == 0 || old > operand ? operand : old - 1
};

// Updates the 16, 32 or 64-bit value at `location`, atomically across host threads, and returns
// the old value. The exchanges store `operand` if the old value equals `compare`. A misaligned
// location is a fault.
uint64_t apply_atomic(AtomicOp op, unsigned bits, uint8_t* location, uint64_t operand,
                      uint64_t compare = 0);

}  // namespace caprock::sim
