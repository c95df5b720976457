// BC1 to BC5: two end points, and for each texel a place between them.

#include <algorithm>
#include <cmath>

#include "sim/compression/decoders.h"

namespace caprock::sim {
namespace {

using Rgba = std::array<uint16_t, 4>;
constexpr unsigned kAlpha = 3;
constexpr size_t kHalfBlock = 8;

Rgba from_565(uint32_t packed) {
  return {widen_to_byte(packed >> 11, 5), widen_to_byte(packed >> 5 & 63, 6),
          widen_to_byte(packed & 31, 5), UINT8_MAX};
}

Rgba between(const Rgba& from, const Rgba& to, unsigned step, unsigned steps) {
  Rgba color;
  for (int c = 0; c < 4; ++c)
    color[c] = (from[c] * (steps - step) + to[c] * step + steps / 2) / steps;
  return color;
}

BlockTexels decode_colors(const uint8_t* block, bool may_be_transparent) {
  BlockReader reader(block, kHalfBlock);
  const uint32_t first = reader.take(16);
  const uint32_t second = reader.take(16);
  std::array<Rgba, 4> palette = {from_565(first), from_565(second)};
  const unsigned steps = may_be_transparent && first <= second ? 2 : 3;
  for (unsigned step = 1; step < steps; ++step)
    palette[1 + step] = between(palette[0], palette[1], step, steps);
  BlockTexels texels;
  for (Rgba& texel : texels) texel = palette[reader.take(2)];
  return texels;
}

// `one` is the decoded format's value for 1.
void decode_channel(const uint8_t* block, bool is_signed, int one, unsigned channel,
                    BlockTexels& texels) {
  BlockReader reader(block, kHalfBlock);
  std::array<int64_t, 2> raw{};
  std::array<double, 8> palette = {0, 0, 0, 0, 0, 0, is_signed ? -1.0 : 0.0, 1};
  for (int end = 0; end < 2; ++end) {
    raw[end] = is_signed ? sign_extend(reader.take(8), 8) : reader.take(8);
    palette[end] =
        std::max(static_cast<double>(raw[end]) / (is_signed ? INT8_MAX : UINT8_MAX), -1.0);
  }
  const unsigned steps = raw[0] > raw[1] ? 7 : 5;
  for (unsigned step = 1; step < steps; ++step)
    palette[1 + step] = (palette[0] * (steps - step) + palette[1] * step) / steps;
  for (Rgba& texel : texels) texel[channel] = std::lrint(palette[reader.take(3)] * one);
}

}  // namespace

BlockTexels decode_bc1(const uint8_t* block) { return decode_colors(block, true); }

BlockTexels decode_bc2(const uint8_t* block) {
  BlockTexels texels = decode_colors(block + kHalfBlock, false);
  BlockReader alphas(block, kHalfBlock);
  for (Rgba& texel : texels) texel[kAlpha] = widen_to_byte(alphas.take(4), 4);
  return texels;
}

BlockTexels decode_bc3(const uint8_t* block) {
  BlockTexels texels = decode_colors(block + kHalfBlock, false);
  decode_channel(block, false, UINT8_MAX, kAlpha, texels);
  return texels;
}

BlockTexels decode_rgtc(const uint8_t* block, unsigned channels, bool is_signed) {
  BlockTexels texels{};
  for (unsigned c = 0; c < channels; ++c)
    decode_channel(block + c * kHalfBlock, is_signed, is_signed ? INT16_MAX : UINT16_MAX, c,
                   texels);
  return texels;
}

}  // namespace caprock::sim
