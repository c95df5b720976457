#pragma once

#include "compiler/nir/nir.h"

namespace caprock::nir {

// Turns 32-bit float atomics, other than adds outside shared memory, into compare-and-swap loops.
// It takes and leaves NIR as back ends select from it.
bool lower_float_atomics(Shader& shader);

}  // namespace caprock::nir
