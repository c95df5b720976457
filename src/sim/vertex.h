#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "compiler/program/stage.h"

namespace caprock::sim {

// The bits of four 32-bit components.
using Slot = std::array<uint32_t, 4>;

// A vertex's outputs, by the slot numbers in stage.h. Scalar built-ins are in component 0.
using Varyings = std::array<Slot, kMaxVaryingSlots>;

struct VertexInput {
  uint32_t vertex_index = 0;  // gl_VertexIndex: includes the base vertex.
  // By location, already fetched and converted.
  std::array<Slot, kMaxVertexAttributes> attributes{};
};

// Any number of vertices of one instance.
struct VertexBatch {
  uint32_t instance_index = 0;  // gl_InstanceIndex: includes the base instance.
  uint32_t base_vertex = 0;
  uint32_t base_instance = 0;
  uint32_t draw_index = 0;
  std::span<const VertexInput> inputs;
  // One for each input. What the shader does not write is unspecified afterwards.
  std::span<Varyings> outputs;
};

}  // namespace caprock::sim
