#pragma once

#include <cstdint>

namespace caprock {

// What an atomic does to memory. NIR has those up to fmax; hardware has the rest as well.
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

}  // namespace caprock
