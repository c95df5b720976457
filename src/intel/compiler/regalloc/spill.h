#pragma once

#include <cstdint>
#include <span>

#include "compiler/backend/spill_slots.h"
#include "intel/compiler/ir/shader.h"

namespace caprock::brw {

// Moves these virtual registers to scratch memory. Each instruction gets temporaries instead.
void spill_registers(Shader& shader, std::span<const uint32_t> vgrfs,
                     const backend::SpillSlots& slots);

}  // namespace caprock::brw
