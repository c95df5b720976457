#pragma once

#include "intel/visa/g4/ir.h"

namespace caprock::visa::g4 {

// Rewrites each instruction until the hardware can run it. It takes every variable to start on a
// register, which the allocator gives to all but those used only as scalars.
void conform_to_hardware(Kernel& kernel);

}  // namespace caprock::visa::g4
