#pragma once

#include "compiler/spirv/binary.h"

namespace caprock::spirv {

// Refuses, by name, the first capability or extension of the module that we lack.
void check_capabilities(Words module);

}  // namespace caprock::spirv
