#pragma once

#include "compiler/nir/compiler_options.h"
#include "compiler/program/compile_context.h"
#include "gallium/drivers/r600/isa/launch_state.h"
#include "gallium/drivers/r600/sb/ir.h"

namespace caprock::r600::sb {

nir::CompilerOptions make_nir_options();

// Fills an empty shader, and the launch state's inputs and tables.
void from_nir(nir::Shader& source, const CompileContext& context, Shader& shader,
              LaunchState& launch);

}  // namespace caprock::r600::sb
