#pragma once

#include <cstdint>
#include <span>

#include "sim/raster/state.h"

namespace caprock::sim {

struct Draw {
  uint32_t count = 0;  // Vertices or indices.
  uint32_t first = 0;
  uint32_t instances = 1;
  uint32_t first_instance = 0;
  uint32_t draw_index = 0;

  uint8_t index_bytes = 0;  // 0 without indices.
  std::span<const uint8_t> indices;
  int32_t vertex_offset = 0;
};

// Runs the whole graphics pipeline, in primitive order. A shader that goes wrong throws `Fault`.
void draw(const DrawContext& context, const Draw& draw);

}  // namespace caprock::sim
