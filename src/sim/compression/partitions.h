#pragma once

#include <array>
#include <cstdint>

#include "sim/compression/decoders.h"

// What BC6H and BC7 share: texels fall into subsets, each with its own end points.
namespace caprock::sim {

struct Partition {
  Partition(unsigned subsets, unsigned number);

  // Reads each texel's index, and returns its weight out of 64 for the second end point.
  std::array<uint8_t, 16> take_weights(BlockReader& reader, unsigned index_bits) const;

  std::array<uint8_t, 16> subset_of{};
  uint32_t anchors = 1;  // The texels whose index has no highest bit.
};

constexpr int32_t weigh(int32_t first, int32_t second, int32_t weight) {
  return (first * (64 - weight) + second * weight + 32) >> 6;
}

}  // namespace caprock::sim
