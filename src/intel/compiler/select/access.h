#pragma once

// Logical memory instructions, for the files that select loads, stores and atomics.

#include <span>

#include "intel/compiler/ir/logical.h"
#include "intel/compiler/select/selection.h"

namespace caprock::brw {

struct Access {
  intel::LscOp op = intel::LscOp::load;
  mem::Mode mode = mem::Mode::untyped;
  Reg binding;  // Absent for flat addressing.
  Reg address;
  unsigned coordinates = 1;
  unsigned alignment = 4;
  intel::LscDataSize data_size = intel::LscDataSize::d32;
  unsigned components = 1;
  bool transpose = false;
  bool reorderable = false;
  Reg data0;
  Reg data1;
};

// Returns the result, if `has_result`. Writes leave out a fragment shader's dead pixels.
Reg emit_access(Selection& s, const Access& access, bool has_result = true);

// Fills in the operation and data of an atomic whose operands are the intrinsic's last sources.
void select_atomic(Selection& s, const nir::Intrinsic& instr, Access access);

}  // namespace caprock::brw
