#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "compiler/backend/linear_scan.h"

namespace caprock::backend {

struct SpillSlots {
  std::vector<uint32_t> first_units;  // For each spilled request.
  uint32_t units = 0;
};

// Places spilled requests in memory. Those of one size share a place if their lives do not overlap,
// so memory follows the pressure and not the length of the program.
SpillSlots assign_spill_slots(std::span<const uint32_t> spilled,
                              std::span<const RegisterRequest> requests,
                              std::span<const Interval> intervals);

}  // namespace caprock::backend
