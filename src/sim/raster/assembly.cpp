#include "sim/raster/assembly.h"

namespace caprock::sim {

unsigned vertices_per_primitive(Topology topology) {
  if (topology == Topology::point_list) return 1;
  return topology <= Topology::line_strip ? 2 : 3;
}

std::optional<AssembledPrimitive> Assembler::add(uint32_t vertex) {
  const uint32_t older = previous_[0];
  const uint32_t newer = previous_[1];
  previous_ = {newer, vertex};
  if (count_ == 0) first_ = vertex;
  if (++count_ < vertices_per_primitive(state_.topology)) return std::nullopt;

  const bool last = state_.last_vertex_provokes;
  switch (state_.topology) {
    case Topology::point_list: return {{{vertex}}};
    case Topology::line_list: restart(); return {{{newer, vertex}}};
    case Topology::line_strip: return {{{newer, vertex}, count_ > 2}};
    case Topology::triangle_list: restart(); return {{{older, newer, vertex}}};
    case Topology::triangle_strip:
      if (count_ % 2) return {{{older, newer, vertex}}};
      return last ? AssembledPrimitive{{newer, older, vertex}}
                  : AssembledPrimitive{{older, vertex, newer}};
    case Topology::triangle_fan:
      return last ? AssembledPrimitive{{first_, newer, vertex}}
                  : AssembledPrimitive{{newer, vertex, first_}};
  }
  return std::nullopt;
}

}  // namespace caprock::sim
