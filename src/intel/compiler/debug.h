#pragma once

#include <cstdint>

#include "compiler/program/stage.h"
#include "util/flags.h"

namespace caprock::brw {

// INTEL_DEBUG.
enum class Debug : uint32_t {
  vs = 1 << 0,
  fs = 1 << 1,
  cs = 1 << 2,
  optimizer = 1 << 3,
  annotate = 1 << 4,
  hex = 1 << 5,
  register_pressure = 1 << 6,
  perf = 1 << 7,
  no8 = 1 << 8,
  no16 = 1 << 9,
  no32 = 1 << 10,
  do32 = 1 << 11,
  spill_all = 1 << 12,
  no_compaction = 1 << 13,
  stall = 1 << 14,
};
constexpr bool is_flag_enum(Debug) { return true; }

bool debug_enabled(Debug flag);
inline bool dumps_stage(Stage stage) {
  return debug_enabled(static_cast<Debug>(1 << static_cast<int>(stage)));
}

// The sum of the widths that INTEL_DEBUG and INTEL_SIMD_DEBUG leave to a stage.
unsigned permitted_widths(Stage stage);

}  // namespace caprock::brw
