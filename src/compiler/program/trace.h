#pragma once

// What a compile can tell about itself beyond its statistics, for people to read.

#include <cstdint>
#include <string>
#include <vector>

namespace caprock {

struct TracedPass {
  std::string name;
  bool progress = false;
  std::string ir;  // Afterwards, if it made progress.
};

// One machine instruction, or one group of those that issue together.
struct TracedInstruction {
  uint32_t offset = 0;
  uint32_t line = 0;            // In the shader's source; 0 is unknown.
  uint32_t live_registers = 0;  // That hold a value for this instruction or a later one.
  bool falls_through = true;
  std::vector<uint32_t> jumps_to;  // Indices in CompileTrace::code.
  std::string text;
};

struct CompileTrace {
  bool wants_passes = false;
  bool wants_code = false;

  std::vector<TracedPass> passes;
  std::vector<TracedInstruction> code;  // In the order of execution, were no jump taken.
  uint32_t available_registers = 0;
  std::string shader_db;  // Mesa's line of statistics for this kind of hardware.
};

}  // namespace caprock
