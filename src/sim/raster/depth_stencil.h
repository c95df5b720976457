#pragma once

#include <cstdint>

#include "sim/raster/state.h"

namespace caprock::sim {

struct SampleUnderTest {
  unsigned face = 0;  // 0 front, 1 back.
  float depth = 0;
  uint32_t reference = 0;
};

// The depth bounds, stencil and depth tests of one sample, with their writes.
bool test_depth_and_stencil(const DrawContext& context, const TexelCoord& coord,
                            const SampleUnderTest& sample);

}  // namespace caprock::sim
