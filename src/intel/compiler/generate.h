#pragma once

#include <vector>

#include "intel/compiler/ir/shader.h"
#include "intel/isa/inst.h"

namespace caprock::brw {

// Machine instructions for an allocated shader, as yet without scoreboard annotations.
std::vector<intel::Inst> generate(const Shader& shader);

}  // namespace caprock::brw
