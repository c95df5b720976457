#include "sim/cube.h"

#include <algorithm>
#include <cmath>

#include "sim/sampler.h"
#include "util/gpu_math.h"

namespace caprock::sim {
namespace {

struct SignedAxis {
  unsigned axis;
  float sign;
};

// For each face: sc, tc and the major axis.
constexpr SignedAxis kFrames[6][3] = {
    {{2, -1}, {1, -1}, {0, 1}}, {{2, 1}, {1, -1}, {0, -1}}, {{0, 1}, {2, 1}, {1, 1}},
    {{0, 1}, {2, -1}, {1, -1}}, {{0, 1}, {1, -1}, {2, 1}},  {{0, -1}, {1, -1}, {2, -1}},
};

std::array<float, 3> from_face(unsigned face, const FaceVector& vector) {
  const float components[] = {vector.sc, vector.tc, vector.major};
  std::array<float, 3> direction{};
  for (int c = 0; c < 3; ++c)
    direction[kFrames[face][c].axis] = kFrames[face][c].sign * components[c];
  return direction;
}

unsigned select_face(const std::array<float, 3>& direction) {
  const float x = std::abs(direction[0]);
  const float y = std::abs(direction[1]);
  const float z = std::abs(direction[2]);
  const unsigned axis = z >= x && z >= y ? 2 : y >= x ? 1 : 0;
  return 2 * axis + (direction[axis] < 0);
}

}  // namespace

FaceVector to_face(unsigned face, const std::array<float, 3>& vector) {
  const auto along = [&](int c) { return kFrames[face][c].sign * vector[kFrames[face][c].axis]; };
  return {along(0), along(1), along(2)};
}

CubePoint project_cube(const std::array<float, 3>& direction) {
  const unsigned face = select_face(direction);
  const FaceVector vector = to_face(face, direction);
  const float scale = gpu_math::rcp(std::abs(2 * vector.major));
  return {face, (vector.sc * scale + 1.5F) - 1, (vector.tc * scale + 1.5F) - 1};
}

std::array<float, 3> cube_direction(const CubePoint& point) {
  // A point on an edge stays on its own face.
  const auto inside = [](float c) {
    return std::isnan(c) ? 0 : std::clamp(2 * c - 1, -0x1.fffffep-1F, 0x1.fffffep-1F);
  };
  return from_face(std::min(point.face, 5U), {inside(point.s), inside(point.t), 1});
}

CubeTexel across_edge(const CubeTexel& texel, int32_t size) {
  // In half texels from the cube's centre. Folding over the edge puts the overhang on the surface
  // and moves half a texel down the neighbouring face.
  const auto extent = static_cast<float>(size);
  const auto centre = [&](int32_t i) {
    return std::clamp(static_cast<float>(2 * i + 1 - size), -extent, extent);
  };
  const auto direction = from_face(texel.face, {centre(texel.x), centre(texel.y), extent - 1});
  const unsigned face = select_face(direction);
  const FaceVector vector = to_face(face, direction);
  const auto index = [&](float c) { return (static_cast<int32_t>(c) + size - 1) / 2; };
  return {face, index(vector.sc), index(vector.tc)};
}

}  // namespace caprock::sim
