#pragma once

#include <string>

#include "compiler/nir/nir.h"

namespace caprock::nir {

struct PrintOptions {
  // Show each use of a constant or undefined value as a literal, and leave out its instruction.
  bool inline_constants = false;
  // Source lines, loop ids and divergence.
  bool annotations = true;
};

// Mesa's printed form, which parse_shader reads back. Values and blocks are numbered in order, so
// equal shaders give equal text.
std::string print_shader(const Shader& shader, PrintOptions options = {});

// One instruction as print_shader shows it. Takes as long as its function is.
std::string print_instr(const Instr& instr);

// As GLSL spells it, for messages.
std::string type_name(const Type& type);

}  // namespace caprock::nir
