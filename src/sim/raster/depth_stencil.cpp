#include "sim/raster/depth_stencil.h"

#include <bit>
#include <cstring>

namespace caprock::sim {
namespace {

uint8_t apply(StencilOp op, uint8_t stored, uint8_t reference) {
  switch (op) {
    case StencilOp::keep: return stored;
    case StencilOp::zero: return 0;
    case StencilOp::replace: return reference;
    case StencilOp::increment_and_clamp: return stored + (stored != UINT8_MAX);
    case StencilOp::decrement_and_clamp: return stored - (stored != 0);
    case StencilOp::invert: return ~stored;
    case StencilOp::increment_and_wrap: return stored + 1;
    case StencilOp::decrement_and_wrap: return stored - 1;
  }
  return stored;
}

float read_depth(const FormatInfo& format, const uint8_t* texel) {
  return std::bit_cast<float>(unpack_texel(format, texel)[0]);
}

// The new depth is compared as the attachment would hold it.
bool test_depth(const DepthStencilState& state, const FormatInfo& format, float depth,
                uint8_t* texel) {
  uint8_t converted[sizeof(float)];
  pack_texel(format, {std::bit_cast<uint32_t>(depth)}, converted);
  if (!passes(state.depth_compare, read_depth(format, converted), read_depth(format, texel)))
    return false;
  if (state.writes_depth) std::memcpy(texel, converted, format.bytes);
  return true;
}

}  // namespace

bool test_depth_and_stencil(const DrawContext& context, const TexelCoord& coord,
                            const SampleUnderTest& sample) {
  const DepthStencilState& state = context.fixed.depth_stencil;
  const DynamicState& dynamic = context.dynamic;
  const RenderTargets& targets = context.targets;
  uint8_t* depth = targets.depth ? targets.depth->texel_at(coord) : nullptr;
  if (depth && state.tests_bounds) {
    const float stored = read_depth(*targets.depth->format, depth);
    if (stored < dynamic.depth_bounds[0] || stored > dynamic.depth_bounds[1]) return false;
  }
  const auto depth_passes = [&] {
    return !depth || !state.tests_depth ||
           test_depth(state, *targets.depth->format, sample.depth, depth);
  };

  uint8_t* stencil =
      targets.stencil && state.tests_stencil ? targets.stencil->texel_at(coord) : nullptr;
  if (!stencil) return depth_passes();

  const StencilOps& ops = state.stencil[sample.face];
  const uint8_t compared = dynamic.stencil_compare_mask[sample.face];
  const bool stencil_passes = passes(ops.compare, static_cast<float>(sample.reference & compared),
                                     static_cast<float>(*stencil & compared));
  const bool both_pass = stencil_passes && depth_passes();
  const StencilOp op = both_pass ? ops.pass : stencil_passes ? ops.depth_fail : ops.fail;
  const uint8_t written = dynamic.stencil_write_mask[sample.face];
  *stencil = (*stencil & ~written) | (apply(op, *stencil, sample.reference) & written);
  return both_pass;
}

}  // namespace caprock::sim
