#include "sim/compression/block_format.h"

#include <cstring>
#include <iterator>

#include "sim/compression/decoders.h"

namespace caprock::sim {
namespace {

constexpr uint32_t kFirstFormat = 131;  // VK_FORMAT_BC1_RGB_UNORM_BLOCK
constexpr Format k64Bits = Format::r32g32_uint;
constexpr Format k128Bits = Format::r32g32b32a32_uint;
constexpr Format kUnorm = Format::r8g8b8a8_unorm;
constexpr Format kSrgb = Format::r8g8b8a8_srgb;

constexpr BlockFormat kFormats[] = {
    {k64Bits, kUnorm, decode_bc1, true},
    {k64Bits, kSrgb, decode_bc1, true},
    {k64Bits, kUnorm, decode_bc1},
    {k64Bits, kSrgb, decode_bc1},
    {k128Bits, kUnorm, decode_bc2},
    {k128Bits, kSrgb, decode_bc2},
    {k128Bits, kUnorm, decode_bc3},
    {k128Bits, kSrgb, decode_bc3},
    {k64Bits, Format::r16_unorm, [](const uint8_t* block) { return decode_rgtc(block, 1, false); }},
    {k64Bits, Format::r16_snorm, [](const uint8_t* block) { return decode_rgtc(block, 1, true); }},
    {k128Bits, Format::r16g16_unorm,
     [](const uint8_t* block) { return decode_rgtc(block, 2, false); }},
    {k128Bits, Format::r16g16_snorm,
     [](const uint8_t* block) { return decode_rgtc(block, 2, true); }},
    {k128Bits, Format::r16g16b16a16_sfloat,
     [](const uint8_t* block) { return decode_bc6h(block, false); }},
    {k128Bits, Format::r16g16b16a16_sfloat,
     [](const uint8_t* block) { return decode_bc6h(block, true); }},
    {k128Bits, kUnorm, decode_bc7},
    {k128Bits, kSrgb, decode_bc7},
};

void store_block(const BlockTexels& decoded, const ImageView& texels, const TexelCoord& block) {
  constexpr int32_t kSize = kBlockSize;
  const size_t channel_bytes = texels.format->channels[0].bits / 8;
  for (int32_t i = 0; i < kSize * kSize; ++i) {
    uint8_t* texel = texels.texel_at(
        {{block.position[0] * kSize + i % kSize, block.position[1] * kSize + i / kSize},
         block.layer});
    for (size_t c = 0; texel && c * channel_bytes < texels.format->bytes; ++c)
      std::memcpy(texel + c * channel_bytes, &decoded[i][c], channel_bytes);
  }
}

}  // namespace

const BlockFormat* find_block_format(uint32_t format) {
  return format - kFirstFormat < std::size(kFormats) ? &kFormats[format - kFirstFormat] : nullptr;
}

void decompress(const BlockFormat& format, const ImageView& texels, const ImageView& blocks,
                const Box& box) {
  const auto [origin, extent] = clip_to(blocks, box);
  for (int32_t layer = 0; layer < static_cast<int32_t>(extent[2]); ++layer) {
    for (int32_t y = 0; y < static_cast<int32_t>(extent[1]); ++y) {
      for (int32_t x = 0; x < static_cast<int32_t>(extent[0]); ++x) {
        const TexelCoord at{{origin[0] + x, origin[1] + y}, origin[2] + layer};
        store_block(format.decode(blocks.texel_at(at)), texels, at);
      }
    }
  }
}

}  // namespace caprock::sim
