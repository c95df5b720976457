#pragma once

#include <array>
#include <span>

#include "sim/raster/clip.h"
#include "sim/raster/scan.h"

namespace caprock::sim {

// From shaded vertices to polygons in the window: clipping, the viewport, facing, polygon modes,
// depth bias, and the shapes of points and lines.
class Setup {
 public:
  explicit Setup(const DrawContext& context);

  // One, two or three vertices, as the assembler orders them.
  void rasterize(std::span<Varyings* const> vertices, uint32_t primitive_id, bool continues_strip);

 private:
  using WindowPolygon = InlineVector<WindowVertex, 20>;

  void select_viewport_and_layer(const Varyings& provoking);
  WindowVertex to_window(const ClipVertex& vertex) const;
  double depth_bias(const WindowPolygon& polygon) const;

  void point_sprite(const WindowVertex& centre, const Varyings& vertex);
  void point(const WindowVertex& centre, float size, bool has_coordinates);
  void line(WindowVertex from, WindowVertex to);
  void polygon(WindowPolygon& corners, const ClipPolygon& clipped);
  void fill(std::span<const WindowVertex> corners, const ScanOptions& options);

  const DrawContext& context_;
  Clipper clipper_;
  FragmentShading fragments_;

  // Of the current primitive.
  PrimitiveFace face_;
  const Viewport* viewport_ = nullptr;
  ScanOptions scan_;
  std::array<Varyings, 3> sprite_corners_;
  double stipple_counter_ = 0;
};

}  // namespace caprock::sim
