#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "compiler/program/stage.h"

namespace caprock {

// What one instruction set's hardware needs beside the bytes: payload layout, resource tables,
// push ranges, stack size. Each `isa/` folder derives its own.
struct LaunchState {
  virtual ~LaunchState() = default;
};

// The columns of `compile --stats` that come from the compiler.
struct Statistics {
  uint32_t instructions = 0;
  uint32_t registers = 0;
  uint32_t spills = 0;
  uint32_t loops = 0;
  uint64_t cycles = 0;
  uint32_t pressure_spills = 0;
};

// A compiled shader: all that a simulator sees of it.
struct Program {
  Stage stage = Stage::compute;
  uint32_t simd_width = 0;
  std::vector<uint8_t> code;
  std::vector<uint8_t> constant_data;
  std::array<uint32_t, 3> workgroup_size{1, 1, 1};
  uint32_t shared_bytes = 0;
  uint32_t scratch_bytes = 0;  // Per hardware thread.
  std::shared_ptr<const LaunchState> launch;
  Statistics statistics;
};

}  // namespace caprock
