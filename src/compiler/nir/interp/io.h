#pragma once

#include <array>

#include "compiler/nir/interp/memory.h"

namespace caprock::nir::interp {

using Barycentrics = std::array<sim::Barycentric, kMaxLanes>;

// Each active lane's barycentrics, as a load_barycentric_* intrinsic gives them. `operand` is the
// sample or offset of those that have one.
Barycentrics barycentrics(Wave& wave, IntrinsicOp where, InterpMode mode, Reg operand);

// The low half of each pointer is `4 * slot + component`. Without `at`, the input is flat.
void load_input(Wave& wave, const Pointers& from, const Barycentrics* at, Vector dst);

// Outputs are registers of 32 bits; a 64-bit component takes two.
void load_output(Wave& wave, Reg dst, Reg output, unsigned bit_size, LaneMask lanes);
void store_output(Wave& wave, Reg output, Reg src, unsigned bit_size, LaneMask lanes);

}  // namespace caprock::nir::interp
