#pragma once

// Checks machine code on every path. It shares nothing with the pass that sets stalls and barriers.

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "nouveau/isa/latency.h"
#include "util/diagnostic.h"

namespace caprock::nouveau {

struct Hazard {
  uint32_t index;  // Of the instruction that comes too early.
  std::string message;
};

// At most one for each instruction, in order. `least` is lowered to the distances that occur.
// An exit reads the first `outputs` registers.
std::vector<Hazard> find_hazards(Chip chip, std::span<const Inst> program, uint32_t outputs = 0,
                                 LatencyTable* least = nullptr);

// nv.sched, nv.alignment, and nv.cfg for branch targets.
Findings validate_program(Chip chip, std::span<const Inst> program);

}  // namespace caprock::nouveau
