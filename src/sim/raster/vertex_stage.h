#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/raster/draw.h"

namespace caprock::sim {

// Collects the vertices of some primitives of one instance, and shades each once.
class VertexShading {
 public:
  static constexpr uint32_t kCapacity = 192;

  VertexShading(const DrawContext& context, const Draw& draw) : context_(context), draw_(draw) {}

  size_t size() const { return indices_.size(); }
  // Returns the vertex's place among the results of the next `run`.
  uint32_t add(uint32_t vertex_index);
  // Shades what was added, and starts a new collection.
  std::span<Varyings> run(uint32_t instance);

 private:
  void fetch(uint32_t instance, VertexInput& input) const;

  const DrawContext& context_;
  const Draw& draw_;
  std::vector<uint32_t> indices_;
  std::vector<VertexInput> inputs_;
  std::vector<Varyings> outputs_;
};

// Transform feedback: appends one primitive to the buffers, if it fits all of them.
void capture_primitive(const DrawContext& context, std::span<Varyings* const> vertices);

}  // namespace caprock::sim
