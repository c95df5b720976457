#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "compiler/backend/liveness.h"

namespace caprock::backend {

// A variable that needs consecutive registers. Each of its units has an interval of its own.
struct RegisterRequest {
  static constexpr uint32_t kAnywhere = UINT32_MAX;
  static constexpr float kNeverSpill = -1;

  uint32_t first_unit = 0;
  uint32_t units = 0;
  uint32_t fixed_register = kAnywhere;
  uint8_t alignment = 1;
  bool is_small = false;  // Needs one slot of a register, not all of it.
  float spill_cost = 0;   // Its reads and writes, weighted by loop depth.
};

// From the start of its first unit to the end of its last.
Interval hull_of(const RegisterRequest& request, std::span<const Interval> intervals);

struct RegisterFile {
  uint32_t count = 0;
  Interval forbidden;               // Registers that only fixed requests may take.
  uint32_t slots_per_register = 1;  // Small requests that share one; at most 16.
};

enum class Placement : uint8_t {
  // Takes registers in turn and shares none, so that few instructions wait for one another.
  spread,
  // Packs tightly: single registers from the bottom, longer runs from the top.
  tight,
  // Takes the lowest registers that fit, for hardware that pays for the highest one.
  lowest,
};

struct RegisterAssignment {
  uint16_t first_register = 0;
  uint8_t slot = 0;
};

// One assignment for each request, or none at all if they do not fit.
std::vector<RegisterAssignment> allocate_registers(std::span<const RegisterRequest> requests,
                                                   std::span<const Interval> intervals,
                                                   const RegisterFile& file, Placement placement);

// Requests to move to memory so that, where possible, at most `budget` registers are live.
std::vector<uint32_t> choose_spills(std::span<const RegisterRequest> requests,
                                    std::span<const Interval> intervals, const RegisterFile& file,
                                    uint32_t budget);

}  // namespace caprock::backend
