#include "sim/fragment.h"

#include <bit>

namespace caprock::sim {

std::array<float, 2> sample_position(uint32_t samples, uint32_t sample) {
  // In sixteenths, x in the high digit. The pattern of n samples starts at index n - 1.
  static constexpr uint8_t kPositions[] = {0x88, 0xcc, 0x44, 0x62, 0xe6, 0x2a, 0xae, 0x95,
                                           0x7b, 0xd9, 0x53, 0x3d, 0x17, 0xbf, 0xf1, 0x99,
                                           0x75, 0x5a, 0xc7, 0x36, 0xad, 0xdb, 0xb3, 0x6e,
                                           0x81, 0x42, 0x2c, 0x08, 0xf4, 0xef, 0x10};
  if (!std::has_single_bit(samples) || samples > 16 || sample >= samples) return {0.5F, 0.5F};
  const unsigned packed = kPositions[samples - 1 + sample];
  return {static_cast<float>(packed >> 4) / 16, static_cast<float>(packed & 15) / 16};
}

Barycentric barycentric_at_offset(const FragmentQuad& quad, unsigned pixel, Interpolation mode,
                                  float dx, float dy) {
  const auto moved = [&](float Barycentric::*weight) {
    const auto at = [&](unsigned p) {
      return quad.pixels[p].barycentric(mode, SampleLocation::center).*weight;
    };
    return at(pixel) + (at(pixel | 1) - at(pixel & 2)) * dx + (at(pixel | 2) - at(pixel & 1)) * dy;
  };
  return {moved(&Barycentric::i), moved(&Barycentric::j)};
}

float interpolate(const FragmentBatch& batch, uint32_t slot, unsigned component, Barycentric at) {
  const auto value = [&](int vertex) {
    return std::bit_cast<float>((*batch.vertices[vertex])[slot][component]);
  };
  return value(0) + at.i * (value(1) - value(0)) + at.j * (value(2) - value(0));
}

}  // namespace caprock::sim
