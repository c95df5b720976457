#pragma once

#include <array>
#include <cstdint>

#include "sim/image.h"
#include "sim/sampler.h"

// Operations on level 0 of views, outside any shader. What lies outside a view is left out.
namespace caprock::sim {

using Offset = std::array<int32_t, 3>;
using Extent = std::array<uint32_t, 3>;

// In a 2D array: x, y and the layer.
struct Box {
  Offset origin{};
  Extent extent{};
};

// The part of `box` that is inside the array.
Box clip_to(const ImageView& view, const Box& box);

void fill(const ImageView& destination, const Box& box, const Texel& value);

// Copies bytes between formats of the same size.
void copy(const ImageView& destination, const Box& box, const ImageView& source,
          const Offset& from);

// Takes each texel's first sample, or their mean if it `averages` and they are not integers.
void resolve(const ImageView& destination, const Box& box, const ImageView& source,
             const Offset& from, bool averages);

// Opposite corners of a region in x, y and z. Their order mirrors it.
using Corners = std::array<Offset, 2>;

// Scales and converts, in each layer of the views.
void blit(const ImageView& destination, const Corners& to, const ImageView& source,
          const Corners& from, Filter filter);

}  // namespace caprock::sim
