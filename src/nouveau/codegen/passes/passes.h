#pragma once

// Each pass returns whether it changed the function.

#include <cstdint>

#include "nouveau/codegen/ir/ir.h"
#include "nouveau/codegen/settings.h"

namespace caprock::nouveau {

// Before allocation.

// Makes `neg`, `abs` and `not` modifiers of their users' sources, and loaded immediates and
// constants sources themselves.
bool fold_sources(Function& function, const Settings& settings);
// Three-input logic and adds, shifted adds, combined comparisons, saturation, rounding conversions.
bool combine_instructions(Function& function, const Settings& settings);
bool eliminate_dead_code(Function& function, const Settings& settings);
bool order_for_pressure(Function& function, const Settings& settings);

bool allocate_registers(Function& function, const Settings& settings);

// After allocation.

// Removes blocks that only lead on, and branches to the next block.
bool simplify_branches(Function& function, const Settings& settings);
bool schedule_instructions(Function& function, const Settings& settings);

}  // namespace caprock::nouveau
