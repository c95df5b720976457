#include "sim/image.h"

#include <algorithm>
#include <bit>

namespace caprock::sim {
namespace {

ImageLevel level_layout(const ImageShape& shape, uint32_t index) {
  ImageLevel level;
  for (int axis = 0; axis < 3; ++axis)
    level.extent[axis] = std::max(1U, shape.extent[axis] >> index);
  level.row_pitch = size_t{level.extent[0]} * shape.samples * format_info(shape.format).bytes;
  level.slice_pitch = level.row_pitch * level.extent[1];
  return level;
}

size_t level_bytes(const ImageShape& shape, const ImageLevel& level) {
  return level.slice_pitch * level.extent[2] * shape.layers;
}

}  // namespace

unsigned ImageView::axes() const {
  if (dim == ImageDim::d3) return 3;
  return dim == ImageDim::d1 || dim == ImageDim::buffer ? 1 : 2;
}

TexelCoord ImageView::coord_from(const std::array<int32_t, 4>& components) const {
  return {.position = {components[0], components[1], components[2]}, .layer = components[axes()]};
}

uint8_t* ImageView::texel_at(const TexelCoord& coord) const {
  // As unsigned, a negative coordinate is too large.
  const uint32_t level_index = coord.level;
  const uint32_t layer = arrayed || dim == ImageDim::cube ? coord.layer : 0;
  const uint32_t sample = samples > 1 ? coord.sample : 0;
  if (level_index >= levels.size() || layer >= layers || sample >= samples) return nullptr;
  const ImageLevel& level = levels[level_index];
  const size_t pitch[] = {size_t{samples} * format->bytes, level.row_pitch, level.slice_pitch};
  size_t offset = layer * level.slice_pitch + sample * format->bytes;
  for (unsigned axis = 0, count = axes(); axis < count; ++axis) {
    const uint32_t position = coord.position[axis];
    if (position >= level.extent[axis]) return nullptr;
    offset += position * pitch[axis];
  }
  return level.data + offset;
}

std::array<uint32_t, 3> ImageView::size(int32_t level) const {
  std::array<uint32_t, 3> result{};
  if (static_cast<uint32_t>(level) >= levels.size()) return result;
  std::copy_n(levels[level].extent.begin(), axes(), result.begin());
  if (arrayed && axes() < 3) result[axes()] = dim == ImageDim::cube ? layers / 6 : layers;
  return result;
}

Texel apply_swizzle(const ImageView& view, const Texel& texel) {
  const uint32_t one = view.format->is_integer() ? 1 : std::bit_cast<uint32_t>(1.0F);
  const uint32_t choices[] = {texel[0], texel[1], texel[2], texel[3], 0, one};
  Texel result;
  for (int c = 0; c < 4; ++c) result[c] = choices[static_cast<int>(view.swizzle[c])];
  return result;
}

Texel load_texel(const ImageView& view, const TexelCoord& coord) {
  const uint8_t* bytes = view.texel_at(coord);
  return bytes ? apply_swizzle(view, unpack_texel(*view.format, bytes)) : Texel{};
}

void store_texel(const ImageView& view, const TexelCoord& coord, const Texel& texel) {
  if (uint8_t* bytes = view.texel_at(coord)) pack_texel(*view.format, texel, bytes);
}

size_t image_bytes(const ImageShape& shape) {
  size_t total = 0;
  for (uint32_t index = 0; index < shape.levels; ++index)
    total += level_bytes(shape, level_layout(shape, index));
  return total;
}

ImageView view_of(const ImageShape& shape, uint8_t* data) {
  ImageView view{.dim = shape.dim,
                 .arrayed = shape.arrayed,
                 .format = &format_info(shape.format),
                 .layers = shape.layers,
                 .samples = shape.samples};
  for (uint32_t index = 0; index < shape.levels; ++index) {
    ImageLevel level = level_layout(shape, index);
    level.data = data;
    data += level_bytes(shape, level);
    view.levels.push_back(level);
  }
  return view;
}

}  // namespace caprock::sim
