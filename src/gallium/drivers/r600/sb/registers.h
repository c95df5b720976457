#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "gallium/drivers/r600/sb/lives.h"
#include "gallium/drivers/r600/sb/passes.h"

namespace caprock::r600::sb {

// Gives every bundle and array a register below the limit. Returns false if they do not fit.
bool assign_registers(Shader& shader, const Lives& lives, uint32_t gpr_limit);

// The webs to move to scratch so that at most `budget` stay alive in each channel.
std::vector<ValueId> choose_spills(const Shader& shader, const Lives& lives, uint32_t budget);

// Stores each value of those webs after its definition, and reloads it before each use. Their phis
// then merge scratch slots. The shader must not be scheduled.
void spill(Shader& shader, std::span<const ValueId> webs, SpillCounts& counts);

}  // namespace caprock::r600::sb
