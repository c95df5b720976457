#pragma once

#include <vector>

#include "intel/compiler/ir/shader.h"
#include "intel/isa/inst.h"

namespace caprock::brw {

// Machine instructions for an allocated shader, as yet without scoreboard annotations.
// `lines` receives the source line of each.
std::vector<intel::Inst> generate(const Shader& shader, std::vector<uint32_t>* lines = nullptr);

}  // namespace caprock::brw
