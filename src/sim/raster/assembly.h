#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "sim/raster/state.h"

namespace caprock::sim {

// Vertices are in the order that gives the primitive its facing. The provoking one is the first, or
// the last if the state says so.
struct AssembledPrimitive {
  std::array<uint32_t, 3> vertices{};
  bool continues_strip = false;
};

unsigned vertices_per_primitive(Topology topology);

// Turns a stream of vertex indices into primitives.
class Assembler {
 public:
  explicit Assembler(const InputState& state) : state_(state) {}

  // The primitive that this vertex completes, if any.
  std::optional<AssembledPrimitive> add(uint32_t vertex);
  void restart() { count_ = 0; }

 private:
  const InputState& state_;
  uint64_t count_ = 0;
  uint32_t first_ = 0;
  std::array<uint32_t, 2> previous_{};  // The older first.
};

}  // namespace caprock::sim
