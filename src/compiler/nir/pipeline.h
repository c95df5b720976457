#pragma once

#include "compiler/nir/compiler_options.h"
#include "compiler/nir/pass_runner.h"

namespace caprock::nir {

// Takes a shader from the front end to what back ends select from: one function of scalar ALU
// instructions that the target has, with variables lowered, multiply-adds fused, scalar constants
// numbered once in the first block, and divergence computed.
void lower_and_optimize(PassRunner& runner, const CompilerOptions& options);

}  // namespace caprock::nir
