#pragma once

#include <cstdint>

#include "compiler/program/stage.h"

namespace caprock::r600::sb {

// R600_DEBUG and R600_SB_DSKIP_*, read once.
struct DebugOptions {
  bool dumps(Stage stage) const { return stages >> static_cast<unsigned>(stage) & 1; }
  // Whether the range leaves the shader of that number, counted from 1, to the optimiser.
  bool selects(uint64_t number) const;

  unsigned stages = 0;
  bool no_sb = false;
  bool dry_run = false;
  bool statistics = false;
  bool dump_passes = false;
  bool no_fallback = false;
  bool disassemble = false;
  bool safe_math = false;
  uint64_t skip_mode = 0;  // 1 skips the range, and 2 all but the range.
  uint64_t skip_start = 0;
  uint64_t skip_end = 0;
};

const DebugOptions& debug_options();

}  // namespace caprock::r600::sb
