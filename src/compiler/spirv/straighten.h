#pragma once

#include <cstdint>
#include <vector>

#include "compiler/spirv/binary.h"

namespace caprock::spirv {

// The module with each function's blocks joined into one, for the validator, whose checks of
// control flow take quadratic time and worse. Every instruction stays, and what branches, phis and
// returns read is still read, so all is checked but the shape of the graph.
std::vector<uint32_t> without_control_flow(Words module);

}  // namespace caprock::spirv
