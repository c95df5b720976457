#pragma once

#include <cstdint>
#include <span>

#include "intel/compiler/ir/shader.h"

namespace caprock::brw {

// Moves these virtual registers to scratch memory. Each instruction gets temporaries instead.
void spill_registers(Shader& shader, std::span<const uint32_t> vgrfs);

}  // namespace caprock::brw
