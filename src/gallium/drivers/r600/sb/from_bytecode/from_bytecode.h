#pragma once

#include "gallium/drivers/r600/isa/bytecode.h"
#include "gallium/drivers/r600/isa/launch_state.h"
#include "gallium/drivers/r600/sb/ir.h"

namespace caprock::r600::sb {

// Fills an empty shader from code that keeps the rules of validate_bytecode. What the IR cannot
// express is unsupported, with its offset.
void from_bytecode(const Bytecode& code, const LaunchState& launch, Shader& shader);

}  // namespace caprock::r600::sb
