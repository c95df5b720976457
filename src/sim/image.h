#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "sim/format.h"
#include "util/small_vector.h"

namespace caprock::sim {

enum class ImageDim : uint8_t { d1, d2, d3, cube, buffer };
enum class Swizzle : uint8_t { r, g, b, a, zero, one };

inline constexpr uint32_t kMaxMipLevels = 15;

struct ImageShape {
  ImageDim dim = ImageDim::d2;
  bool arrayed = false;
  Format format = Format::undefined;
  std::array<uint32_t, 3> extent{1, 1, 1};
  uint32_t layers = 1;  // Counts faces: six for each cube.
  uint32_t levels = 1;
  uint32_t samples = 1;
};

// One mip level in linear memory. A texel's samples are adjacent.
struct ImageLevel {
  uint8_t* data = nullptr;
  std::array<uint32_t, 3> extent{1, 1, 1};
  size_t row_pitch = 0;
  size_t slice_pitch = 0;  // Between the slices of a 3D image, or between layers.
};

struct TexelCoord {
  std::array<int32_t, 3> position{};  // Components beyond the image's dimensions are ignored.
  int32_t layer = 0;                  // For cubes, 6 * cube + face. Ignored by other non-arrays.
  int32_t level = 0;
  int32_t sample = 0;
};

// Texels that someone else owns. Level 0 and layer 0 are the view's first.
struct ImageView {
  ImageDim dim = ImageDim::d2;
  bool arrayed = false;
  const FormatInfo* format = nullptr;
  uint32_t layers = 1;
  uint32_t samples = 1;
  InlineVector<ImageLevel, kMaxMipLevels> levels;
  std::array<Swizzle, 4> swizzle{Swizzle::r, Swizzle::g, Swizzle::b, Swizzle::a};

  // 1, 2 or 3: the axes of a level. A cube's faces have 2.
  unsigned axes() const;

  // Splits a shader's integer coordinate, where the layer follows the last axis.
  TexelCoord coord_from(const std::array<int32_t, 4>& components) const;

  // Null outside the image.
  uint8_t* texel_at(const TexelCoord& coord) const;

  // What textureSize returns: the level's axes, then the layers (or cubes) of an array, then zeros.
  // All zeros for a level that the view lacks.
  std::array<uint32_t, 3> size(int32_t level) const;
};

// texelFetch and imageLoad. Outside the image, all four components are zero.
Texel load_texel(const ImageView& view, const TexelCoord& coord);
// imageStore. Outside the image it does nothing.
void store_texel(const ImageView& view, const TexelCoord& coord, const Texel& texel);

Texel apply_swizzle(const ImageView& view, const Texel& texel);

// Levels lie one after the other, each with all its layers, without padding.
size_t image_bytes(const ImageShape& shape);
ImageView view_of(const ImageShape& shape, uint8_t* data);

// An image that owns its texels, all zero at first.
struct Image {
  explicit Image(const ImageShape& image_shape)
      : shape(image_shape), bytes(image_bytes(image_shape)) {}
  ImageView view() { return view_of(shape, bytes.data()); }

  ImageShape shape;
  std::vector<uint8_t> bytes;
};

}  // namespace caprock::sim
