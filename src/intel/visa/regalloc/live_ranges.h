#pragma once

#include <vector>

#include "compiler/backend/linear_scan.h"
#include "intel/visa/g4/ir.h"

namespace caprock::visa::g4 {

// When the variables of one file are live. A unit is a general register, 16 flag bits, or a word
// of the address register. Intervals have no holes: channels that wait keep their values that way,
// whatever ignores the mask meanwhile. Each instruction's `position` is where it reads.
struct LiveRanges {
  static constexpr uint32_t kNone = UINT32_MAX;

  const backend::RegisterRequest& request_of(const Declare& root) const {
    return requests[index[root.id]];
  }

  unsigned shift = 0;           // Of a unit's size.
  std::vector<uint32_t> index;  // For each declare: its place in the next two, or kNone.
  std::vector<Declare*> variables;
  std::vector<backend::RegisterRequest> requests;
  std::vector<backend::Interval> intervals;
  std::vector<backend::Interval> blocks;  // Their positions.
};

LiveRanges find_live_ranges(Kernel& kernel, File file);

// For each block, how many loops are around it.
std::vector<uint8_t> find_loop_depths(const Kernel& kernel);

}  // namespace caprock::visa::g4
