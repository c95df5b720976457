#pragma once

#include <vector>

#include "compiler/nir/nir.h"
#include "compiler/program/compile_context.h"

namespace caprock::nir {

// Which source lines assign to which named variables. Takes the shader as the front end leaves it.
std::vector<Assignment> find_assignments(const Shader& shader);

}  // namespace caprock::nir
