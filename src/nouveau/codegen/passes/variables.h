#pragma once

// Register allocation's view of a function: which values must, or may, share registers.

#include <cstdint>
#include <vector>

#include "compiler/backend/linear_scan.h"
#include "nouveau/codegen/ir/ir.h"

namespace caprock::nouveau {

// Adds the copies after which the operands of each phi, merge, split and exit can have one place.
// A second call, with `shortens_vectors`, leaves each vector live only beside its instruction.
void isolate_operands(Function& function, bool shortens_vectors);

// The values of one file in groups that each need consecutive registers.
struct Variables {
  struct Place {
    uint32_t request = UINT32_MAX;
    uint32_t offset = 0;
  };

  std::vector<Place> places;  // By value.
  std::vector<backend::RegisterRequest> requests;
  std::vector<backend::Interval> intervals;
};

// Takes isolated operands. With `keeps_vectors_apart`, only single words are coalesced, and may be
// spilled; values from `first_temporary` on never are.
Variables find_variables(Function& function, File file, bool keeps_vectors_apart,
                         ValueId first_temporary);

}  // namespace caprock::nouveau
