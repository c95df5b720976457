#pragma once

#include <array>
#include <span>

#include "sim/raster/state.h"
#include "util/small_vector.h"

namespace caprock::sim {

// Clipping moves no varyings: a new vertex is a blend of the primitive's own three.
struct ClipVertex {
  std::array<double, 4> position{};
  std::array<double, 3> weights{};
  std::array<double, 8> distances{};
};

// A triangle gains at most one vertex from each of 15 planes.
using ClipPolygon = InlineVector<ClipVertex, 20>;

// `place` is the vertex's number among those that the fragment shader interpolates between.
ClipVertex to_clip_vertex(const Varyings& vertex, unsigned place, const VertexStage& stage);

class Clipper {
 public:
  Clipper(const VertexStage& stage, const RasterState& raster);

  // Cuts a point, a line or a triangle down to the view volume. Returns whether any is left.
  bool clip(ClipPolygon& primitive) const;

 private:
  double distance(const ClipVertex& vertex, unsigned plane) const;
  uint32_t planes_outside(const ClipVertex& vertex) const;
  bool is_culled(const ClipPolygon& primitive) const;
  ClipVertex intersect(const ClipVertex& inside, const ClipVertex& outside, unsigned plane) const;
  bool clip_line(ClipPolygon& line, unsigned plane) const;
  bool clip_polygon(ClipPolygon& polygon, unsigned plane) const;

  uint32_t planes_;
  unsigned clip_distances_;
  unsigned cull_distances_;
};

}  // namespace caprock::sim
