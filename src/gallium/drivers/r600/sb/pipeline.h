#pragma once

#include <span>
#include <string>

#include "compiler/program/compile_context.h"
#include "compiler/program/program.h"
#include "gallium/drivers/r600/sb/ir.h"

namespace caprock::r600::sb {

// From NIR as nir::lower_and_optimize leaves it.
Program compile_nir(Chip chip, nir::Shader& source, CompileContext& context);

// Gives back the program itself if sb cannot take it or would make it longer. Without a launch
// state, the result needs no more registers or stack than the original, and has none either.
Program optimize_bytecode(Chip chip, const Program& original, CompileContext& context);

void run_named_passes(Shader& shader, std::span<const std::string> names, CompileContext& context);

}  // namespace caprock::r600::sb
