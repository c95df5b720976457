#pragma once

#include <cstdint>

#include "compiler/nir/instr.h"

namespace caprock::nir::interp {

// What a pointer's 64 bits mean depends on its mode:
//   temporaries, outputs   a register
//   inputs                 the variable's number in the high half, `4 * slot + component` below
//   buffers, images        a DescriptorRef in the high half, a byte offset below
//   shared, push constants a byte offset
//   global                 an address
inline constexpr uint64_t kBadPointer = ~uint64_t{0};  // From an index outside its array.

// Bytes for each scalar of a shared variable, whatever its type.
inline constexpr unsigned kSharedScalarBytes = 8;

struct Layout {
  static Layout of(const Deref& deref);

  bool is_explicit() const;
  // How far a pointer moves from `type` to its field, element, column or component `index`.
  uint64_t child_offset(const Type& type, uint32_t index) const;

  VarMode mode;
  bool compact;
};

}  // namespace caprock::nir::interp
