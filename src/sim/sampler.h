#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "sim/image.h"

namespace caprock::sim {

// These three have Vulkan's values.
enum class Filter : uint8_t { nearest, linear };
enum class Wrap : uint8_t {
  repeat,
  mirrored_repeat,
  clamp_to_edge,
  clamp_to_border,
  mirror_clamp_to_edge,
};
enum class CompareOp : uint8_t {
  never,
  less,
  equal,
  less_or_equal,
  greater,
  not_equal,
  greater_or_equal,
  always,
};

bool passes(CompareOp op, float reference, float stored);

inline constexpr float kMaxLodBias = 16;
inline constexpr float kMaxAnisotropy = 16;
// Filter weights are multiples of 1/256, within a level and between levels.
inline constexpr int kSubTexelBits = 8;

struct Sampler {
  Filter mag_filter = Filter::linear;
  Filter min_filter = Filter::linear;
  Filter mip_filter = Filter::linear;
  std::array<Wrap, 3> wrap{};
  CompareOp compare_op = CompareOp::less_or_equal;
  bool unnormalized = false;
  bool seamless_cubes = true;  // Otherwise each face wraps like a 2D image.
  float max_anisotropy = 1;
  float lod_bias = 0;
  float min_lod = 0;
  float max_lod = 1000;
  Texel border{};
};

// One lane's texture instruction.
struct SampleRequest {
  std::array<float, 3> coord{};  // The image's axes, or a cube's direction.
  float layer = 0;               // Of an array; for cube arrays, the cube.
  std::array<int32_t, 3> offset{};

  bool has_gradients = false;
  std::array<float, 3> ddx{};
  std::array<float, 3> ddy{};
  float lod = 0;  // With gradients a bias, without them the level of detail itself.
  float min_lod = -1000;

  bool compare = false;
  float reference = 0;

  // Splits a shader's coordinate, where the layer follows the last axis.
  void set_coord(const ImageView& view, const std::array<float, 4>& components);
};

// Implicit derivatives: gives all four lanes (top left, top right, bottom left, bottom right) the
// quad's coarse gradients.
void set_quad_gradients(const ImageView& view, std::span<SampleRequest, 4> quad);

// A comparison's result is in component 0.
Texel sample(const ImageView& view, const Sampler& sampler, const SampleRequest& request);

// One component of each texel in the bilinear footprint on level 0, in textureGather's order.
Texel gather(const ImageView& view, const Sampler& sampler, const SampleRequest& request,
             unsigned component);

// textureQueryLod: the level that would be accessed, and the unclamped level of detail.
std::array<float, 2> query_lod(const ImageView& view, const Sampler& sampler,
                               const SampleRequest& request);

// A point on a cube, with `s` and `t` in [0, 1]. Faces are +X, -X, +Y, -Y, +Z, -Z.
struct CubePoint {
  unsigned face = 0;
  float s = 0;
  float t = 0;
};

// Computes `sc * rcp(|2 ma|) + 1.5 - 1`, rounding each step, and prefers Z to Y to X on a tie.
// Hardware whose shaders select the face that way samples `cube_direction` of the result, and gets
// the same bits as hardware that is given the direction.
CubePoint project_cube(const std::array<float, 3>& direction);
std::array<float, 3> cube_direction(const CubePoint& point);

}  // namespace caprock::sim
