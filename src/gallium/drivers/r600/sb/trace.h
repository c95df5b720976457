#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "compiler/program/trace.h"
#include "gallium/drivers/r600/isa/bytecode.h"
#include "gallium/drivers/r600/isa/launch_state.h"

namespace caprock::r600::sb {

// The source line of each instruction of a Bytecode, in the order of its own lists.
struct SourceLines {
  std::vector<uint32_t> cf;
  std::vector<uint32_t> alu;
  std::vector<uint32_t> fetches;
};

std::string shader_db_line(Stage stage, const Bytecode& code, const LaunchState& launch);

void trace_code(const Bytecode& code, const LaunchState& launch, const SourceLines& lines,
                CompileTrace& trace);

}  // namespace caprock::r600::sb
