#pragma once

#include <array>
#include <cstdint>

#include "sim/transfer.h"

// The BC formats of the Khronos Data Format Specification.
namespace caprock::sim {

inline constexpr uint32_t kBlockSize = 4;

// Row by row, each channel in the bits of the decoded format.
using BlockTexels = std::array<std::array<uint16_t, 4>, kBlockSize * kBlockSize>;

struct BlockFormat {
  Format raw;      // A format as large as a block.
  Format decoded;  // One that holds its texels.
  BlockTexels (*decode)(const uint8_t* block);
  bool is_opaque = false;  // Decodes like its twin with alpha, which a view must hide.
};

// By VkFormat; null for a format that is not compressed, or that we lack.
const BlockFormat* find_block_format(uint32_t format);

// Decodes the blocks in `box` into the texels that they stand for.
void decompress(const BlockFormat& format, const ImageView& texels, const ImageView& blocks,
                const Box& box);

}  // namespace caprock::sim
