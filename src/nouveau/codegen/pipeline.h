#pragma once

#include <span>
#include <string>
#include <string_view>

#include "compiler/nir/nir.h"
#include "compiler/program/compile_context.h"
#include "compiler/program/program.h"
#include "nouveau/isa/syntax.h"

namespace caprock::nouveau {

// NV50_PROG_DEBUG and NV50_PROG_OPTIMIZE. The first call warns of bad values.
struct DebugVariables {
  bool prints_result = false;
  bool prints_passes = false;
  bool prints_allocation = false;
  unsigned level = 4;
};
const DebugVariables& debug_variables();

Program compile(Chip chip, nir::Shader& shader, CompileContext& context);

// Validates IR text, runs the named passes on each function, and prints them.
std::string run_passes(Chip chip, std::string_view text, std::span<const std::string> passes,
                       CompileContext& context);

}  // namespace caprock::nouveau
