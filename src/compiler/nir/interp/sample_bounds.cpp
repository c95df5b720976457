#include "compiler/nir/interp/sample_bounds.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "util/bits.h"

namespace caprock::nir::interp {
namespace {

// Operands that move together. The first three are the coordinates.
enum Group : unsigned { kLayer = 3, kDetail, kReference };

float nudged(float value, float distance, float direction) {
  if (distance == 0) return value;
  return std::nextafter(value + direction * distance, direction * INFINITY);
}

float scaled(float gradient, float distance, float direction) {
  return std::copysign(std::max(nudged(std::abs(gradient), distance, direction), 0.0F), gradient);
}

sim::SampleRequest moved(sim::SampleRequest request, const RequestSlack& slack, unsigned groups,
                         float direction) {
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (groups >> axis & 1)
      request.coord[axis] = nudged(request.coord[axis], slack.coord[axis], direction);
    if (!(groups >> kDetail & 1)) continue;
    request.ddx[axis] = scaled(request.ddx[axis], slack.ddx[axis], direction);
    request.ddy[axis] = scaled(request.ddy[axis], slack.ddy[axis], direction);
  }
  if (groups >> kDetail & 1) {
    request.lod = nudged(request.lod, slack.lod, direction);
    request.min_lod = nudged(request.min_lod, slack.min_lod, direction);
  }
  if (groups >> kLayer & 1) request.layer = nudged(request.layer, slack.layer, direction);
  if (groups >> kReference & 1)
    request.reference = nudged(request.reference, slack.reference, direction);
  return request;
}

unsigned uncertain_groups(const RequestSlack& slack) {
  unsigned groups = (slack.layer != 0) << kLayer | (slack.reference != 0) << kReference |
                    (slack.lod != 0 || slack.min_lod != 0) << kDetail;
  for (unsigned axis = 0; axis < 3; ++axis)
    groups |= (slack.coord[axis] != 0) << axis | (slack.ddx[axis] != 0 || slack.ddy[axis] != 0)
                                                     << kDetail;
  return groups;
}

// Over more than this, a lookup could turn back between the ends of a range.
bool is_too_wide(const sim::ImageView& view, const sim::SampleRequest& request,
                 const RequestSlack& slack) {
  constexpr float kWidest = 1.0F / 8;
  float scale = static_cast<float>(std::ranges::max(view.levels[0].extent));
  if (view.dim == sim::ImageDim::cube)
    scale /= std::max(
        {std::abs(request.coord[0]), std::abs(request.coord[1]), std::abs(request.coord[2])});
  return !(std::max({std::ranges::max(slack.coord) * scale, std::ranges::max(slack.ddx) * scale,
                     std::ranges::max(slack.ddy) * scale, slack.layer, slack.lod, slack.min_lod}) <=
           kWidest);
}

}  // namespace

std::array<Uncertainty, 4> bound_sample(const sim::ImageView& view, const Lookup& lookup,
                                        const sim::SampleRequest& request,
                                        const RequestSlack& slack, const sim::Texel& result) {
  const unsigned groups = uncertain_groups(slack);
  if (!groups) return {};
  if (is_too_wide(view, request, slack)) return {kUnknown, kUnknown, kUnknown, kUnknown};
  // Filter weights come in steps, and most ranges lie within one. A cube's do not rise with each
  // coordinate, so its two corners prove nothing.
  if (view.dim != sim::ImageDim::cube && lookup(moved(request, slack, groups, -1)) == result &&
      lookup(moved(request, slack, groups, 1)) == result)
    return {};

  const auto centre = std::bit_cast<std::array<float, 4>>(result);
  bool varies = false;
  std::array<float, 4> total{};
  for (const unsigned group : set_bits(groups))
    for (const float direction : {-1.0F, 1.0F}) {
      const sim::Texel other = lookup(moved(request, slack, 1U << group, direction));
      varies |= other != result;
      for (unsigned c = 0; c < 4; ++c)
        total[c] += std::abs(std::bit_cast<float>(other[c]) - centre[c]);
    }
  if (!varies) return {};

  std::array<Uncertainty, 4> bounds;
  for (unsigned c = 0; c < 4; ++c) {
    // Doubled for the operands' effect on each other, with a little more for the filter's rounding.
    const float distance = 2 * total[c] + 0x1p-20F * std::max(std::abs(centre[c]), 1.0F);
    const bool bounded = !view.format->is_integer() && std::isfinite(distance);
    bounds[c] = bounded ? Uncertainty{Uncertainty::rounded, {distance, distance}} : kUnknown;
  }
  return bounds;
}

}  // namespace caprock::nir::interp
