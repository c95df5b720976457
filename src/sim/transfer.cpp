#include "sim/transfer.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace caprock::sim {
namespace {

using Color = std::array<float, 4>;

size_t texel_bytes(const ImageView& view) { return size_t{view.format->bytes} * view.samples; }

uint8_t* row_at(const ImageView& view, const Offset& origin, uint32_t y, uint32_t layer) {
  const ImageLevel& level = view.levels[0];
  return level.data + (origin[2] + layer) * level.slice_pitch + (origin[1] + y) * level.row_pitch +
         origin[0] * texel_bytes(view);
}

// Calls `move(destination row, source row, texels)`.
template <class Move>
void for_each_row(const ImageView& destination, const Box& box, const ImageView& source,
                  const Offset& from, Move move) {
  const Extent extent = clip_to(source, {from, clip_to(destination, box).extent}).extent;
  for (uint32_t layer = 0; extent[0] && layer < extent[2]; ++layer)
    for (uint32_t y = 0; y < extent[1]; ++y)
      move(row_at(destination, box.origin, y, layer), row_at(source, from, y, layer), extent[0]);
}

Texel resolved(const ImageView& view, const uint8_t* samples, bool averages) {
  const FormatInfo& format = *view.format;
  if (!averages || format.is_integer()) return unpack_texel(format, samples);
  Color sum{};
  for (uint32_t sample = 0; sample < view.samples; ++sample) {
    const auto color = std::bit_cast<Color>(unpack_texel(format, samples + sample * format.bytes));
    for (int c = 0; c < 4; ++c) sum[c] += color[c] / static_cast<float>(view.samples);
  }
  return std::bit_cast<Texel>(sum);
}

class Blitter {
 public:
  Blitter(const ImageView& source, const Corners& from, const Corners& to, Filter filter)
      : source_(source),
        from_(from),
        to_(to),
        sampler_{.mag_filter = filter, .min_filter = filter, .mip_filter = Filter::nearest} {
    sampler_.wrap.fill(Wrap::clamp_to_edge);
  }

  // In the source's texels.
  double position(unsigned axis, int32_t at) const {
    const double scale = double(from_[1][axis] - from_[0][axis]) / (to_[1][axis] - to_[0][axis]);
    return from_[0][axis] + (at + 0.5 - to_[0][axis]) * scale;
  }

  void move(const TexelCoord& at, const FormatInfo& format, uint8_t* texel) const {
    const Extent& size = source_.levels[0].extent;
    if (sampler_.mag_filter == Filter::linear) {
      SampleRequest request{.layer = static_cast<float>(at.layer)};
      for (unsigned axis = 0; axis < source_.axes(); ++axis)
        request.coord[axis] = static_cast<float>(position(axis, at.position[axis]) / size[axis]);
      return pack_texel(format, sample(source_, sampler_, request), texel);
    }
    TexelCoord nearest = at;
    for (unsigned axis = 0; axis < source_.axes(); ++axis)
      nearest.position[axis] = static_cast<int32_t>(
          std::clamp<double>(position(axis, at.position[axis]), 0, size[axis] - 1));
    pack_texel(format, load_texel(source_, nearest), texel);
  }

 private:
  const ImageView& source_;
  const Corners& from_;
  const Corners& to_;
  Sampler sampler_;
};

}  // namespace

Box clip_to(const ImageView& view, const Box& box) {
  const Extent size = {view.levels[0].extent[0], view.levels[0].extent[1], view.layers};
  Box inside = box;
  for (int axis = 0; axis < 3; ++axis) {
    const uint32_t start = box.origin[axis];
    inside.extent[axis] = start < size[axis] ? std::min(box.extent[axis], size[axis] - start) : 0;
  }
  return inside;
}

void fill(const ImageView& destination, const Box& box, const Texel& value) {
  const size_t bytes = destination.format->bytes;
  const uint8_t* first_row = nullptr;
  for_each_row(destination, box, destination, box.origin,
               [&](uint8_t* row, uint8_t*, size_t texels) {
                 const size_t length = texels * texel_bytes(destination);
                 if (first_row) {
                   std::memcpy(row, first_row, length);
                   return;
                 }
                 pack_texel(*destination.format, value, row);
                 for (size_t at = bytes; at < length; at += bytes)
                   std::memcpy(row + at, row, bytes);
                 first_row = row;
               });
}

void copy(const ImageView& destination, const Box& box, const ImageView& source,
          const Offset& from) {
  const size_t bytes = std::min(texel_bytes(destination), texel_bytes(source));
  for_each_row(destination, box, source, from, [&](uint8_t* to, const uint8_t* row, size_t texels) {
    std::memmove(to, row, texels * bytes);
  });
}

void resolve(const ImageView& destination, const Box& box, const ImageView& source,
             const Offset& from, bool averages) {
  for_each_row(destination, box, source, from, [&](uint8_t* to, const uint8_t* row, size_t texels) {
    for (size_t x = 0; x < texels; ++x)
      pack_texel(*destination.format, resolved(source, row + x * texel_bytes(source), averages),
                 to + x * texel_bytes(destination));
  });
}

void blit(const ImageView& destination, const Corners& to, const ImageView& source,
          const Corners& from, Filter filter) {
  const Blitter blitter(source, from, to, filter);
  const auto low = [&](int axis) { return std::min(to[0][axis], to[1][axis]); };
  const auto high = [&](int axis) { return std::max(to[0][axis], to[1][axis]); };
  TexelCoord at;
  auto& [x, y, z] = at.position;
  for (at.layer = 0; at.layer < static_cast<int32_t>(destination.layers); ++at.layer)
    for (z = low(2); z < high(2); ++z)
      for (y = low(1); y < high(1); ++y)
        for (x = low(0); x < high(0); ++x)
          if (uint8_t* texel = destination.texel_at(at))
            blitter.move(at, *destination.format, texel);
}

}  // namespace caprock::sim
