#pragma once

#include "gallium/drivers/r600/isa/bytecode.h"
#include "gallium/drivers/r600/sb/ir.h"
#include "gallium/drivers/r600/sb/trace.h"

namespace caprock::r600::sb {

// Turns an allocated shader's regions into control flow instructions, and lays out its clauses.
Bytecode finalize(const Shader& shader, SourceLines* lines = nullptr);

}  // namespace caprock::r600::sb
