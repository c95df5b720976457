#pragma once

#include "compiler/nir/compiler_options.h"
#include "compiler/nir/nir.h"
#include "nouveau/codegen/ir/ir.h"
#include "nouveau/codegen/settings.h"
#include "nouveau/isa/launch_state.h"

namespace caprock::nouveau {

// What select_instructions takes.
const nir::CompilerOptions& nir_options();

// Fills `function`, and `launch` but for its registers and local memory.
void select_instructions(nir::Shader& shader, const Settings& settings, Function& function,
                         LaunchState& launch);

}  // namespace caprock::nouveau
