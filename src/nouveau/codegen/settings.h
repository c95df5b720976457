#pragma once

#include <cstdint>

#include "nouveau/isa/syntax.h"

namespace caprock::nouveau {

struct Settings {
  Chip chip = Chip::sm75;
  // NV50_PROG_OPTIMIZE. 1 folds immediates, constants and modifiers, 2 combines instructions and
  // predicates short branches, 3 orders for few registers, and 4 schedules.
  unsigned level = 4;
  uint32_t register_limit = 0;  // 0 is all.
  bool robust = false;
  bool for_cuda = false;
  bool keeps_intervals = false;  // Fills Function::live_intervals.
};

}  // namespace caprock::nouveau
