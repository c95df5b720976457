#include "sim/raster/setup.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace caprock::sim {
namespace {

Rect intersection(const Rect& a, const Rect& b) {
  return {std::max(a.left, b.left), std::max(a.top, b.top), std::min(a.right, b.right),
          std::min(a.bottom, b.bottom)};
}

// The pixels whose centres are inside. The height may be negative.
Rect pixels_of(const Viewport& viewport) {
  const auto edge = [](float at) {
    return static_cast<int32_t>(std::ceil(std::clamp<float>(at - 0.5F, 0, kMaxFramebufferSize)));
  };
  const float far_y = viewport.y + viewport.height;
  return {edge(viewport.x), edge(std::min(viewport.y, far_y)), edge(viewport.x + viewport.width),
          edge(std::max(viewport.y, far_y))};
}

WindowVertex moved(WindowVertex vertex, double dx, double dy) {
  vertex.x = snap_to_sub_pixel(vertex.x + dx);
  vertex.y = snap_to_sub_pixel(vertex.y + dy);
  return vertex;
}

float point_size(const Varyings& vertex) {
  const auto size = std::bit_cast<float>(vertex[kVaryingPointSize][0]);
  return size > 1 ? std::min(size, kMaxPointSize) : 1;
}

// The least difference that the attachment can tell apart, near `depth`.
double depth_resolution(const FormatInfo& format, double depth) {
  if (format.numeric == Numeric::unorm) return std::ldexp(1, -format.channels[0].bits);
  constexpr int kMantissaBits = 23;
  return depth > 0 ? std::ldexp(1, std::ilogb(depth) - kMantissaBits) : 0;
}

}  // namespace

Setup::Setup(const DrawContext& context)
    : context_(context), clipper_(context.vertex, context.fixed.raster), fragments_(context) {}

void Setup::rasterize(std::span<Varyings* const> vertices, uint32_t primitive_id,
                      bool continues_strip) {
  // The fragment stage takes flat inputs from its first vertex.
  const size_t count = vertices.size();
  const size_t provoking = context_.fixed.input.last_vertex_provokes ? count - 1 : 0;
  (*vertices[provoking])[kVaryingPrimitiveId][0] = primitive_id;
  face_.vertices.fill(vertices[provoking]);
  face_.front_facing = true;
  if (!continues_strip) stipple_counter_ = 0;

  ClipPolygon clipped;
  for (size_t i = 0; i < count; ++i) {
    const size_t place = (i + count - provoking) % count;
    face_.vertices[place] = vertices[i];
    clipped.push_back(to_clip_vertex(*vertices[i], place, context_.vertex));
  }
  if (!clipper_.clip(clipped)) return;
  context_.counters.clipper_outputs += count == 3 ? clipped.size() - 2 : 1;
  select_viewport_and_layer(*vertices[provoking]);

  WindowPolygon corners;
  for (const ClipVertex& vertex : clipped) corners.push_back(to_window(vertex));
  if (count == 1)
    point_sprite(corners[0], *vertices[0]);
  else if (count == 2)
    line(corners[0], corners[1]);
  else
    polygon(corners, clipped);
}

// An index that is out of range counts as 0.
void Setup::select_viewport_and_layer(const Varyings& provoking) {
  const uint32_t asked = provoking[kVaryingViewport][0];
  const uint32_t index = asked < kMaxViewports ? asked : 0;
  viewport_ = &context_.dynamic.viewports[index];
  scan_ = {.bounds = intersection(context_.dynamic.scissors[index], context_.targets.area),
           .samples = context_.fixed.multisample.samples};
  const uint32_t layer = provoking[kVaryingLayer][0];
  face_.layer = context_.targets.first_layer + (layer < context_.targets.layers ? layer : 0);
  face_.depth_range = {0, 1};
  if (context_.fixed.raster.clamps_depth)
    face_.depth_range = {std::min(viewport_->min_depth, viewport_->max_depth),
                         std::max(viewport_->min_depth, viewport_->max_depth)};
}

WindowVertex Setup::to_window(const ClipVertex& vertex) const {
  const auto [x, y, z, w] = vertex.position;
  const Viewport& viewport = *viewport_;
  WindowVertex result{.x = snap_to_sub_pixel(viewport.x + (x / w + 1) * viewport.width / 2),
                      .y = snap_to_sub_pixel(viewport.y + (y / w + 1) * viewport.height / 2)};
  result.values[kDepth] =
      viewport.min_depth + z / w * (double{viewport.max_depth} - viewport.min_depth);
  result.values[kInverseW] = 1 / w;
  for (unsigned i = 0; i < 2; ++i) {
    const double own_w = std::bit_cast<float>((*face_.vertices[1 + i])[kVaryingPos][3]);
    result.values[kPerspectiveI + i] = vertex.weights[1 + i] / w;
    result.values[kLinearI + i] = vertex.weights[1 + i] * own_w / w;
  }
  return result;
}

// The point coordinate is interpolated between three copies of the vertex.
void Setup::point_sprite(const WindowVertex& centre, const Varyings& vertex) {
  constexpr auto kOne = std::bit_cast<uint32_t>(1.0F);
  for (unsigned i = 0; i < 3; ++i) {
    sprite_corners_[i] = vertex;
    sprite_corners_[i][kVaryingPointCoord] = {i == 1 ? kOne : 0, i == 2 ? kOne : 0};
    face_.vertices[i] = &sprite_corners_[i];
  }
  point(centre, point_size(vertex), true);
}

void Setup::point(const WindowVertex& centre, float size, bool has_coordinates) {
  constexpr int kCorners[4][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}};
  std::array<WindowVertex, 4> corners;
  for (unsigned i = 0; i < 4; ++i) {
    corners[i] = moved(centre, (kCorners[i][0] - 0.5) * size, (kCorners[i][1] - 0.5) * size);
    for (unsigned axis = 0; has_coordinates && axis < 2; ++axis) {
      corners[i].values[kPerspectiveI + axis] = kCorners[i][axis] * centre.values[kInverseW];
      corners[i].values[kLinearI + axis] = kCorners[i][axis];
    }
  }
  fill(corners, scan_);
}

void Setup::line(WindowVertex from, WindowVertex to) {
  const RasterState& raster = context_.fixed.raster;
  const double dx = to.x - from.x;
  const double dy = to.y - from.y;
  if (dx == 0 && dy == 0) return;

  double width = std::clamp(context_.dynamic.line_width, 1.0F, kMaxLineWidth);
  if (raster.lines_ignore_samples) width = std::round(width);
  double length = std::max(std::abs(dx), std::abs(dy));
  double across_x = std::abs(dx) < std::abs(dy) ? width / 2 : 0;
  double across_y = width / 2 - across_x;
  if (raster.rectangular_lines) {
    length = std::hypot(dx, dy);
    across_x = -dy / length * width / 2;
    across_y = dx / length * width / 2;
  }
  // A polygon owns its left and top edges, but a line its start.
  if (!raster.rectangular_lines && (across_x == 0 ? dx : dy) < 0) {
    constexpr double kStep = 1.0 / (1 << kSubPixelBits);
    for (WindowVertex* end : {&from, &to}) (across_x == 0 ? end->x : end->y) += kStep;
  }
  across_x = snap_to_sub_pixel(across_x);
  across_y = snap_to_sub_pixel(across_y);

  from.values[kStipple] = stipple_counter_;
  to.values[kStipple] = stipple_counter_ += length;
  ScanOptions options = scan_;
  options.bounds = intersection(options.bounds, pixels_of(*viewport_));
  options.ignores_samples = raster.lines_ignore_samples;
  if (raster.stipples_lines) options.stipple = &context_.dynamic.line_stipple;
  const WindowVertex corners[] = {moved(from, -across_x, -across_y),
                                  moved(to, -across_x, -across_y), moved(to, across_x, across_y),
                                  moved(from, across_x, across_y)};
  fill(corners, options);
}

double Setup::depth_bias(const WindowPolygon& polygon) const {
  if (!context_.fixed.raster.biases_depth || !context_.targets.depth) return 0;
  size_t widest = 1;
  const auto area = [&](size_t i) {
    return std::abs(doubled_area(polygon[0], polygon[i], polygon[i + 1]));
  };
  for (size_t i = 2; i + 1 < polygon.size(); ++i)
    if (area(i) > area(widest)) widest = i;
  double slope = 0;
  if (area(widest) != 0) {
    const Planes planes(polygon[0], polygon[widest], polygon[widest + 1]);
    slope = std::max(std::abs(planes.dx[kDepth]), std::abs(planes.dy[kDepth]));
  }
  double deepest = 0;
  for (const WindowVertex& corner : polygon) deepest = std::max(deepest, corner.values[kDepth]);

  const DepthBias& bias = context_.dynamic.depth_bias;
  const double offset = slope * bias.slope +
                        depth_resolution(*context_.targets.depth->format, deepest) * bias.constant;
  if (bias.clamp > 0) return std::min<double>(offset, bias.clamp);
  return bias.clamp < 0 ? std::max<double>(offset, bias.clamp) : offset;
}

void Setup::polygon(WindowPolygon& corners, const ClipPolygon& clipped) {
  const RasterState& raster = context_.fixed.raster;
  double area = 0;
  for (size_t i = 1; i + 1 < corners.size(); ++i)
    area += doubled_area(corners[0], corners[i], corners[i + 1]);
  face_.front_facing = raster.front_is_clockwise ? area > 0 : area < 0;
  if (face_.front_facing ? raster.culls_front : raster.culls_back) return;
  const double bias = depth_bias(corners);
  for (WindowVertex& corner : corners) corner.values[kDepth] += bias;

  switch (raster.polygon_mode) {
    case PolygonMode::fill:
      scan_.bounds = intersection(scan_.bounds, pixels_of(*viewport_));
      for (size_t i = 1; i + 1 < corners.size(); ++i)
        if (doubled_area(corners[0], corners[i], corners[i + 1]) * area > 0)
          fill(std::array{corners[0], corners[i], corners[i + 1]}, scan_);
      break;
    case PolygonMode::line:
      for (size_t i = 0; i < corners.size(); ++i)
        line(corners[i], corners[(i + 1) % corners.size()]);
      break;
    case PolygonMode::point:
      // Corners that clipping made are not vertices.
      for (size_t i = 0; i < corners.size(); ++i)
        for (unsigned place = 0; place < 3; ++place)
          if (clipped[i].weights[place] == 1)
            point(corners[i], point_size(*face_.vertices[place]), false);
      break;
  }
}

void Setup::fill(std::span<const WindowVertex> corners, const ScanOptions& options) {
  if (doubled_area(corners[0], corners[1], corners[2]) == 0) return;
  fragments_.begin(face_);
  scan_polygon(corners, Planes(corners[0], corners[1], corners[2]), options, fragments_);
  fragments_.finish();
}

}  // namespace caprock::sim
