#pragma once

#include "compiler/spirv/module.h"

namespace caprock::spirv {

// Refuses, by name, the first capability or extension of the module that we lack.
void check_capabilities(const Module& module);

}  // namespace caprock::spirv
