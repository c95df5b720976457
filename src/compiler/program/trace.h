#pragma once

// What a compile can tell about itself beyond its statistics, for people to read.

#include <cstdint>
#include <string>
#include <vector>

namespace caprock {

struct TracedInstruction {
  uint32_t offset = 0;
  uint32_t line = 0;  // In the shader's source; 0 is unknown.

  // Where one lane goes next. Jumps are indices in CompileTrace::code.
  bool falls_through = true;
  std::vector<uint32_t> jumps_to;

  uint32_t live_registers = 0;  // That hold a value which this or a later instruction reads.
};

struct CompileTrace {
  bool wants_code = false;  // Otherwise only `shader_db` is filled in.

  std::vector<TracedInstruction> code;  // In the order of a listing.
  uint32_t available_registers = 0;
  std::string shader_db;  // Mesa's line of statistics for this kind of hardware.
};

}  // namespace caprock
