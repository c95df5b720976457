// Follows the "Image Operations" chapter of the Vulkan specification.

#include "sim/sampler.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "sim/cube.h"
#include "util/gpu_math.h"

namespace caprock::sim {
namespace {

using Color = std::array<float, 4>;
using Position = std::array<int32_t, 3>;

constexpr int32_t kSubTexels = 1 << kSubTexelBits;

int32_t modulo(int32_t value, int32_t size) { return (value % size + size) % size; }
int32_t mirror(int32_t value) { return value >= 0 ? value : -(1 + value); }

int32_t wrap(Wrap mode, int32_t i, int32_t size) {
  switch (mode) {
    case Wrap::repeat: return modulo(i, size);
    case Wrap::mirrored_repeat: return size - 1 - mirror(modulo(i, 2 * size) - size);
    case Wrap::clamp_to_edge: return std::clamp(i, 0, size - 1);
    case Wrap::clamp_to_border: return i;
    case Wrap::mirror_clamp_to_edge: return std::min(mirror(i), size - 1);
  }
  return i;
}

// NaN becomes zero, as in hardware.
float bounded(float value, float low, float high) {
  return std::min(std::max(std::isnan(value) ? 0 : value, low), high);
}

float scale_factor(const ImageView& view, const SampleRequest& request,
                   const std::array<float, 3>& gradient) {
  std::array<float, 3> step = gradient;
  if (view.dim == ImageDim::cube) {
    const unsigned face = project_cube(request.coord).face;
    const FaceVector at = to_face(face, request.coord);
    const FaceVector change = to_face(face, gradient);
    const float scale = 0.5F / (at.major * at.major);
    step = {(change.sc * at.major - at.sc * change.major) * scale,
            (change.tc * at.major - at.tc * change.major) * scale, 0};
  }
  float squared = 0;
  for (unsigned axis = 0; axis < view.axes(); ++axis) {
    const float texels = step[axis] * static_cast<float>(view.levels[0].extent[axis]);
    squared += texels * texels;
  }
  return std::sqrt(squared);
}

// A pixel's footprint in texels, and how many samples share its longer axis.
struct Footprint {
  Footprint(const ImageView& view, const Sampler& sampler, const SampleRequest& request) {
    const float x = scale_factor(view, request, request.ddx);
    const float y = scale_factor(view, request, request.ddy);
    length = std::fmax(x, y);
    axis = x > y ? &request.ddx : &request.ddy;
    if (sampler.max_anisotropy > 1 && length > 1)
      samples = bounded(std::ceil(length / std::fmax(std::fmin(x, y), 1)), 1,
                        std::floor(sampler.max_anisotropy));
  }

  float length;
  const std::array<float, 3>* axis;
  float samples = 1;
};

float unclamped_lod(const ImageView& view, const Sampler& sampler, const SampleRequest& request) {
  if (!request.has_gradients) return request.lod + sampler.lod_bias;
  const Footprint footprint(view, sampler, request);
  return gpu_math::log2(footprint.length / footprint.samples) +
         bounded(sampler.lod_bias + request.lod, -kMaxLodBias, kMaxLodBias);
}

struct LevelChoice {
  Filter filter;
  float level;  // A fraction is the weight of the next level.
};

LevelChoice choose_level(const ImageView& view, const Sampler& sampler,
                         const SampleRequest& request) {
  if (sampler.unnormalized) return {sampler.mag_filter, 0};
  const float lod = bounded(unclamped_lod(view, sampler, request),
                            std::fmax(sampler.min_lod, request.min_lod), sampler.max_lod);
  const float level = bounded(lod, 0, static_cast<float>(view.levels.size() - 1));
  return {lod <= 0 ? sampler.mag_filter : sampler.min_filter,
          sampler.mip_filter == Filter::nearest ? std::ceil(level + 0.5F) - 1
                                                : std::nearbyint(level * kSubTexels) / kSubTexels};
}

// Reads the texels of one level for one request.
class LevelReader {
 public:
  LevelReader(const ImageView& view, const Sampler& sampler, const SampleRequest& request,
              int32_t level)
      : view_(view), sampler_(sampler), request_(request), level_(level), coord_(request.coord) {
    const bool cube = view.dim == ImageDim::cube;
    const uint32_t elements = cube ? view.layers / 6 : view.layers;
    if (view.arrayed)
      layer_ = std::lrint(bounded(request.layer, 0, static_cast<float>(elements - 1)));
    if (!cube) return;
    const CubePoint point = project_cube(request.coord);
    coord_ = {point.s, point.t, 0};
    face_ = point.face;
  }

  Texel nearest() const {
    Position position{};
    for (unsigned axis = 0; axis < view_.axes(); ++axis) {
      position[axis] = static_cast<int32_t>(std::floor(texel_space(axis))) + request_.offset[axis];
      if (is_seamless()) position[axis] = std::clamp(position[axis], 0, size(0) - 1);
    }
    return read(position);
  }

  // The first texel of the linear footprint, and the weights of the others along each axis.
  Position footprint(std::array<float, 3>& weights) const {
    Position first{};
    for (unsigned axis = 0; axis < view_.axes(); ++axis) {
      const int64_t fixed = std::llrint((texel_space(axis) - 0.5) * kSubTexels);
      first[axis] = static_cast<int32_t>(fixed >> kSubTexelBits) + request_.offset[axis];
      weights[axis] = static_cast<float>(fixed & (kSubTexels - 1)) / kSubTexels;
    }
    return first;
  }

  Texel linear() const {
    std::array<float, 3> weights{};
    const Position first = footprint(weights);
    Color sum{};
    for (unsigned corner = 0; corner < 1U << view_.axes(); ++corner) {
      Position position = first;
      float weight = 1;
      for (unsigned axis = 0; axis < view_.axes(); ++axis) {
        const bool far = corner >> axis & 1;
        position[axis] += far;
        weight *= far ? weights[axis] : 1 - weights[axis];
      }
      if (weight == 0) continue;
      const auto color = std::bit_cast<Color>(read(position));
      for (int c = 0; c < 4; ++c) sum[c] += weight * color[c];
    }
    return std::bit_cast<Texel>(sum);
  }

  // Wraps, converts, compares and swizzles.
  Texel read(const Position& position) const {
    if (is_seamless()) return read_cube(position[0], position[1]);
    TexelCoord coord{.layer = layer_, .level = level_};
    if (view_.dim == ImageDim::cube) coord.layer = 6 * layer_ + static_cast<int32_t>(face_);
    for (unsigned axis = 0; axis < view_.axes(); ++axis)
      coord.position[axis] = wrap(sampler_.wrap[axis], position[axis], size(axis));
    return convert(view_.texel_at(coord));
  }

 private:
  bool is_seamless() const { return view_.dim == ImageDim::cube && sampler_.seamless_cubes; }

  int32_t size(unsigned axis) const {
    return static_cast<int32_t>(view_.levels[level_].extent[axis]);
  }

  double texel_space(unsigned axis) const {
    constexpr double kFarthest = 1 << 30;
    const double texels = sampler_.unnormalized ? coord_[axis] : double{coord_[axis]} * size(axis);
    return std::isnan(texels) ? 0 : std::clamp(texels, -kFarthest, kFarthest);
  }

  Texel border() const {
    Texel texel{0, 0, 0, view_.format->is_integer() ? 1 : std::bit_cast<uint32_t>(1.0F)};
    for (int c = 0; c < 4; ++c)
      if (view_.format->channels[c].bits) texel[c] = sampler_.border[c];
    return texel;
  }

  Texel convert(const uint8_t* bytes) const {
    Texel texel = bytes ? unpack_texel(*view_.format, bytes) : border();
    if (request_.compare) {
      const float reference = view_.format->numeric == Numeric::unorm
                                  ? bounded(request_.reference, 0, 1)
                                  : request_.reference;
      const bool passed = passes(sampler_.compare_op, reference, std::bit_cast<float>(texel[0]));
      texel = std::bit_cast<Texel>(Color{passed ? 1.0F : 0.0F, 0, 0, 1});
    }
    return apply_swizzle(view_, texel);
  }

  Texel read_face(CubeTexel texel) const {
    const auto outside = [&](int32_t i) { return i < 0 || i >= size(0); };
    if (outside(texel.x) || outside(texel.y)) texel = across_edge(texel, size(0));
    return convert(view_.texel_at({.position = {texel.x, texel.y, 0},
                                   .layer = 6 * layer_ + static_cast<int32_t>(texel.face),
                                   .level = level_}));
  }

  Texel read_cube(int32_t x, int32_t y) const {
    const int32_t inner_x = std::clamp(x, 0, size(0) - 1);
    const int32_t inner_y = std::clamp(y, 0, size(0) - 1);
    if (x == inner_x || y == inner_y) return read_face({face_, x, y});
    // Only three texels meet at a corner; the fourth is their mean.
    const Texel own = read_face({face_, inner_x, inner_y});
    if (view_.format->is_integer()) return own;
    const auto beside = std::bit_cast<Color>(read_face({face_, x, inner_y}));
    const auto above = std::bit_cast<Color>(read_face({face_, inner_x, y}));
    auto mean = std::bit_cast<Color>(own);
    for (int c = 0; c < 4; ++c) mean[c] = (mean[c] + beside[c] + above[c]) / 3;
    return std::bit_cast<Texel>(mean);
  }

  const ImageView& view_;
  const Sampler& sampler_;
  const SampleRequest& request_;
  int32_t level_;
  std::array<float, 3> coord_;
  int32_t layer_ = 0;
  unsigned face_ = 0;
};

Texel sample_once(const ImageView& view, const Sampler& sampler, const SampleRequest& request,
                  const LevelChoice& choice) {
  const bool filterable = !view.format->is_integer();
  const auto from_level = [&](int32_t level) {
    const LevelReader reader(view, sampler, request, level);
    return choice.filter == Filter::linear && filterable ? reader.linear() : reader.nearest();
  };
  const auto fine_level = static_cast<int32_t>(choice.level);
  const float weight = choice.level - static_cast<float>(fine_level);
  if (weight == 0 || !filterable) return from_level(fine_level);
  auto color = std::bit_cast<Color>(from_level(fine_level));
  const auto coarse = std::bit_cast<Color>(from_level(fine_level + 1));
  for (int c = 0; c < 4; ++c) color[c] = (1 - weight) * color[c] + weight * coarse[c];
  return std::bit_cast<Texel>(color);
}

}  // namespace

bool passes(CompareOp op, float reference, float stored) {
  switch (op) {
    case CompareOp::never: return false;
    case CompareOp::less: return reference < stored;
    case CompareOp::equal: return reference == stored;
    case CompareOp::less_or_equal: return reference <= stored;
    case CompareOp::greater: return reference > stored;
    case CompareOp::not_equal: return reference != stored;
    case CompareOp::greater_or_equal: return reference >= stored;
    case CompareOp::always: return true;
  }
  return false;
}

void SampleRequest::set_coord(const ImageView& view, const std::array<float, 4>& components) {
  const unsigned count = view.dim == ImageDim::cube ? 3 : view.axes();
  coord = {};
  std::copy_n(components.begin(), count, coord.begin());
  layer = view.arrayed ? components[count] : 0;
}

void set_quad_gradients(const ImageView& view, std::span<SampleRequest, 4> quad) {
  // On the cube's surface, the length of a direction no longer matters.
  if (view.dim == ImageDim::cube)
    for (SampleRequest& lane : quad) lane.coord = cube_direction(project_cube(lane.coord));
  for (SampleRequest& lane : quad) {
    lane.has_gradients = true;
    for (int axis = 0; axis < 3; ++axis) {
      lane.ddx[axis] = quad[1].coord[axis] - quad[0].coord[axis];
      lane.ddy[axis] = quad[2].coord[axis] - quad[0].coord[axis];
    }
  }
}

Texel sample(const ImageView& view, const Sampler& sampler, const SampleRequest& request) {
  if (view.levels.empty()) return {};
  const LevelChoice choice = choose_level(view, sampler, request);
  if (sampler.max_anisotropy <= 1 || !request.has_gradients || view.format->is_integer())
    return sample_once(view, sampler, request, choice);

  const Footprint footprint(view, sampler, request);
  if (footprint.samples == 1) return sample_once(view, sampler, request, choice);
  Color sum{};
  for (int i = 1; i <= static_cast<int>(footprint.samples); ++i) {
    SampleRequest moved = request;
    for (int c = 0; c < 3; ++c)
      moved.coord[c] +=
          (*footprint.axis)[c] * (static_cast<float>(i) / (footprint.samples + 1) - 0.5F);
    const auto color = std::bit_cast<Color>(sample_once(view, sampler, moved, choice));
    for (int c = 0; c < 4; ++c) sum[c] += color[c] / footprint.samples;
  }
  return std::bit_cast<Texel>(sum);
}

Texel gather(const ImageView& view, const Sampler& sampler, const SampleRequest& request,
             unsigned component) {
  if (view.levels.empty()) return {};
  const LevelReader reader(view, sampler, request, 0);
  std::array<float, 3> weights{};
  const Position first = reader.footprint(weights);
  const auto at = [&](int32_t dx, int32_t dy) {
    return reader.read({first[0] + dx, first[1] + dy, 0})[request.compare ? 0 : component];
  };
  return {at(0, 1), at(1, 1), at(1, 0), at(0, 0)};
}

std::array<float, 2> query_lod(const ImageView& view, const Sampler& sampler,
                               const SampleRequest& request) {
  if (view.levels.empty()) return {};
  return {choose_level(view, sampler, request).level, unclamped_lod(view, sampler, request)};
}

}  // namespace caprock::sim
