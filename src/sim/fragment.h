#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "compiler/program/stage.h"
#include "sim/vertex.h"

namespace caprock::sim {

// The weights of vertices 1 and 2: a value is `v0 + i * (v1 - v0) + j * (v2 - v0)`.
struct Barycentric {
  float i = 0;
  float j = 0;
};

enum class Interpolation : uint8_t { perspective, linear };
enum class SampleLocation : uint8_t { center, centroid, sample };

struct FragmentInput {
  uint32_t coverage = 0;  // gl_SampleMaskIn. A pixel with none is a helper.
  float z = 0;            // gl_FragCoord.z
  float inverse_w = 1;    // gl_FragCoord.w
  std::array<std::array<Barycentric, 3>, 2> barycentrics{};

  const Barycentric& barycentric(Interpolation mode, SampleLocation location) const {
    return barycentrics[static_cast<int>(mode)][static_cast<int>(location)];
  }
};

// Two by two pixels: top left, top right, bottom left, bottom right.
struct FragmentQuad {
  uint32_t x = 0;  // Of the top left pixel; both are even. Pixel centres are at +0.5.
  uint32_t y = 0;
  std::array<FragmentInput, 4> pixels;
};

// The executor sets `discarded` and the `wrote_` members for every covered pixel. Components that
// the shader does not write are unspecified.
struct FragmentOutput {
  bool discarded = false;
  bool wrote_depth = false;
  bool wrote_stencil = false;
  bool wrote_sample_mask = false;
  float depth = 0;
  uint32_t stencil = 0;
  uint32_t sample_mask = 0;
  std::array<Slot, kMaxColorAttachments> colors{};
  Slot dual_source{};
};

// Any number of quads of one primitive. Lines and points repeat vertices.
struct FragmentBatch {
  // Flat inputs, the primitive id and the layer among them, come from vertex 0. The point
  // coordinate is a varying like any other.
  std::array<const Varyings*, 3> vertices{};
  bool front_facing = true;
  uint32_t samples = 1;
  uint32_t sample_id = 0;  // With sample shading, a batch runs once for each sample.
  std::span<const FragmentQuad> quads;
  std::span<FragmentOutput> outputs;  // At `4 * quad + pixel`.
};

// Vulkan's standard location of a sample in its pixel, in [0, 1).
std::array<float, 2> sample_position(uint32_t samples, uint32_t sample);

// interpolateAtOffset: moves from the pixel's centre along the quad's fine derivatives.
Barycentric barycentric_at_offset(const FragmentQuad& quad, unsigned pixel, Interpolation mode,
                                  float dx, float dy);

float interpolate(const FragmentBatch& batch, uint32_t slot, unsigned component, Barycentric at);

}  // namespace caprock::sim
