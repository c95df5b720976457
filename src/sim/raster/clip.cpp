#include "sim/raster/clip.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "util/bits.h"

namespace caprock::sim {
namespace {

enum Plane : unsigned { kEye, kLeft, kRight, kTop, kBottom, kNear, kFar, kFirstUserPlane };

// Sides are clipped this many half viewports from the centre, and the scissor does the rest. That
// keeps most vertices exact, and window coordinates small enough for fixed point.
constexpr double kGuardBand = 8;
constexpr double kLeastW = 1e-30;

template <size_t N>
void blend(std::array<double, N>& from, const std::array<double, N>& to, double t) {
  for (size_t i = 0; i < N; ++i) from[i] += t * (to[i] - from[i]);
}

}  // namespace

ClipVertex to_clip_vertex(const Varyings& vertex, unsigned place, const VertexStage& stage) {
  ClipVertex result;
  for (int i = 0; i < 4; ++i) result.position[i] = std::bit_cast<float>(vertex[kVaryingPos][i]);
  result.weights[place] = 1;
  for (int i = 0; i < stage.clip_distances + stage.cull_distances; ++i)
    result.distances[i] = std::bit_cast<float>(vertex[kVaryingClipDist0 + i / 4][i % 4]);
  return result;
}

Clipper::Clipper(const VertexStage& stage, const RasterState& raster)
    : planes_(low_bits(kFirstUserPlane + stage.clip_distances)),
      clip_distances_(stage.clip_distances),
      cull_distances_(stage.cull_distances) {
  if (!raster.clips_depth) planes_ &= ~(1U << kNear | 1U << kFar);
}

double Clipper::distance(const ClipVertex& vertex, unsigned plane) const {
  const auto [x, y, z, w] = vertex.position;
  switch (plane) {
    case kEye: return w - kLeastW;
    case kLeft: return kGuardBand * w + x;
    case kRight: return kGuardBand * w - x;
    case kTop: return kGuardBand * w + y;
    case kBottom: return kGuardBand * w - y;
    case kNear: return z;
    case kFar: return w - z;
    default: return vertex.distances[plane - kFirstUserPlane];
  }
}

uint32_t Clipper::planes_outside(const ClipVertex& vertex) const {
  uint32_t outside = 0;
  for (const unsigned plane : set_bits(planes_)) outside |= (distance(vertex, plane) < 0) << plane;
  return outside;
}

bool Clipper::is_culled(const ClipPolygon& primitive) const {
  for (unsigned i = clip_distances_; i < clip_distances_ + cull_distances_; ++i)
    if (std::ranges::all_of(primitive, [&](const ClipVertex& v) { return v.distances[i] < 0; }))
      return true;
  return std::ranges::any_of(primitive, [](const ClipVertex& vertex) {
    return !std::isfinite(vertex.position[0] + vertex.position[1] + vertex.position[2] +
                          vertex.position[3]);
  });
}

// Always from the inside, so that triangles which share an edge get the same point.
ClipVertex Clipper::intersect(const ClipVertex& inside, const ClipVertex& outside,
                              unsigned plane) const {
  const double from = distance(inside, plane);
  const double ratio = from / (from - distance(outside, plane));
  const double t = std::isnan(ratio) ? 0 : ratio;
  ClipVertex result = inside;
  blend(result.position, outside.position, t);
  blend(result.weights, outside.weights, t);
  blend(result.distances, outside.distances, t);
  result.position[3] = std::max(result.position[3], kLeastW);
  return result;
}

bool Clipper::clip_line(ClipPolygon& line, unsigned plane) const {
  const bool first_out = distance(line[0], plane) < 0;
  const bool second_out = distance(line[1], plane) < 0;
  if (first_out == second_out) return !first_out;
  line[second_out] = intersect(line[first_out], line[second_out], plane);
  return true;
}

bool Clipper::clip_polygon(ClipPolygon& polygon, unsigned plane) const {
  ClipPolygon kept;
  for (size_t i = 0; i < polygon.size() && !kept.full(); ++i) {
    const ClipVertex& from = polygon[i];
    const ClipVertex& to = polygon[(i + 1) % polygon.size()];
    const bool from_out = distance(from, plane) < 0;
    if (!from_out) kept.push_back(from);
    if (from_out != (distance(to, plane) < 0) && !kept.full())
      kept.push_back(from_out ? intersect(to, from, plane) : intersect(from, to, plane));
  }
  polygon = kept;
  return polygon.size() >= 3;
}

bool Clipper::clip(ClipPolygon& primitive) const {
  uint32_t some_outside = 0;
  uint32_t all_outside = planes_;
  for (const ClipVertex& vertex : primitive) {
    const uint32_t outside = planes_outside(vertex);
    some_outside |= outside;
    all_outside &= outside;
  }
  if (all_outside || is_culled(primitive)) return false;
  if (primitive.size() == 1) {
    const auto [x, y, z, w] = primitive[0].position;
    return std::abs(x) <= w && std::abs(y) <= w;
  }

  // A vertex behind the eye can hide that an edge crosses another plane.
  const bool is_line = primitive.size() == 2;
  for (const unsigned plane : set_bits(some_outside ? planes_ : 0))
    if (!(is_line ? clip_line(primitive, plane) : clip_polygon(primitive, plane))) return false;
  return true;
}

}  // namespace caprock::sim
