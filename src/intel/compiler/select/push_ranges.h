#pragma once

#include <cstdint>
#include <vector>

#include "intel/compiler/select/survey.h"

namespace caprock::brw {

// Uniform data that hardware puts in registers, in chunks of Survey::kChunkBytes.
struct PushedRange {
  uint32_t buffer;
  uint32_t first;
  uint32_t end;
  uint32_t reads;
};

// The most-read data that fits `max_ranges` and `max_chunks`, in order of buffer and address.
std::vector<PushedRange> choose_push_ranges(std::vector<Survey::UniformRead> reads,
                                            unsigned max_ranges, unsigned max_chunks);

}  // namespace caprock::brw
