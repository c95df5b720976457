#pragma once

#include "compiler/nir/lower/layout.h"

namespace caprock::nir {

// The intrinsics that reach one kind of memory.
struct MemorySpace {
  IntrinsicOp load;
  IntrinsicOp store = load;
  IntrinsicOp atomic = load;
  IntrinsicOp atomic_swap = load;
};

struct MemoryAddress {
  Def* slot = nullptr;  // Of a buffer.
  ByteOffset offset;
  uint32_t base = 0;  // Where the variable starts, in spaces whose intrinsics have a base.
  uint32_t size = 0;  // Of the variable, in spaces whose intrinsics have a range.
  uint32_t component_stride = 0;  // Of a row-major matrix's column; 0 is packed.
  Access access = Access::none;
};

// Replaces a load, store or atomic of a deref. Booleans are 32-bit words in memory.
void replace_deref_access(Intrinsic& access, const MemorySpace& space,
                          const MemoryAddress& address);

}  // namespace caprock::nir
