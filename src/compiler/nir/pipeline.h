#pragma once

#include "compiler/nir/compiler_options.h"
#include "compiler/nir/pass_runner.h"

namespace caprock::nir {

// Takes a shader from the front end to what back ends select from: one function of scalar ALU
// instructions that the target has, with variables lowered, multiply-adds fused, scalar constants
// numbered once in the first block, and divergence computed.
void lower_and_optimize(PassRunner& runner, const CompilerOptions& options);

// For a back end that finds `excess` more 32-bit values live in each lane than it has room for. It
// takes and leaves the shader as lower_and_optimize does, and returns whether it changed it.
bool reduce_register_pressure(PassRunner& runner, uint32_t excess);

}  // namespace caprock::nir
