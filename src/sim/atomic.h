#pragma once

#include <cstdint>

#include "util/atomic_op.h"

namespace caprock::sim {

using caprock::AtomicOp;

// Updates the 16, 32 or 64-bit value at `location`, atomically across host threads, and returns
// the old value. The exchanges store `operand` if the old value equals `compare`. A misaligned
// location is a fault.
uint64_t apply_atomic(AtomicOp op, unsigned bits, uint8_t* location, uint64_t operand,
                      uint64_t compare = 0);

}  // namespace caprock::sim
