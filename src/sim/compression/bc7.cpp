#include <bit>
#include <utility>

#include "sim/compression/partitions.h"

namespace caprock::sim {
namespace {

constexpr unsigned kAlpha = 3;

// Counts of bits, but for the subsets.
struct Mode {
  uint8_t subsets;
  uint8_t partition;
  uint8_t rotation;
  uint8_t index_choice;
  uint8_t color;
  uint8_t alpha;
  uint8_t low_bit_for_end;
  uint8_t low_bit_for_subset;
  uint8_t index;
  uint8_t second_index;
};

constexpr Mode kModes[] = {
    {3, 4, 0, 0, 4, 0, 1, 0, 3, 0}, {2, 6, 0, 0, 6, 0, 0, 1, 3, 0}, {3, 6, 0, 0, 5, 0, 0, 0, 2, 0},
    {2, 6, 0, 0, 7, 0, 1, 0, 2, 0}, {1, 0, 2, 1, 5, 6, 0, 0, 2, 3}, {1, 0, 2, 0, 7, 8, 0, 0, 2, 2},
    {1, 0, 0, 0, 7, 7, 1, 0, 4, 0}, {2, 6, 0, 0, 5, 5, 1, 0, 2, 0},
};

using EndPoints = std::array<std::array<uint32_t, 4>, 6>;

EndPoints take_end_points(BlockReader& reader, const Mode& mode) {
  EndPoints ends{};
  for (unsigned c = 0; c < 4; ++c)
    for (unsigned end = 0; end < 2U * mode.subsets; ++end)
      ends[end][c] = reader.take(c == kAlpha ? mode.alpha : mode.color);

  const unsigned extra = mode.low_bit_for_end + mode.low_bit_for_subset;
  uint32_t low_bit = 0;
  for (unsigned end = 0; end < 2U * mode.subsets; ++end) {
    if (mode.low_bit_for_end || end % 2 == 0) low_bit = reader.take(extra);
    for (unsigned c = 0; c < 4; ++c) {
      const unsigned bits = c == kAlpha ? mode.alpha : mode.color;
      ends[end][c] =
          bits ? widen_to_byte(ends[end][c] << extra | low_bit, bits + extra) : UINT8_MAX;
    }
  }
  return ends;
}

}  // namespace

BlockTexels decode_bc7(const uint8_t* block) {
  if (block[0] == 0) return {};
  const unsigned number = std::countr_zero(block[0]);
  const Mode& mode = kModes[number];
  BlockReader reader(block, 16);
  reader.take(number + 1);
  const Partition partition(mode.subsets, reader.take(mode.partition));
  const uint32_t rotation = reader.take(mode.rotation);
  const bool swaps_indices = reader.take(mode.index_choice);
  const EndPoints ends = take_end_points(reader, mode);

  auto color_weights = partition.take_weights(reader, mode.index);
  auto alpha_weights =
      mode.second_index ? partition.take_weights(reader, mode.second_index) : color_weights;
  if (swaps_indices) std::swap(color_weights, alpha_weights);

  BlockTexels texels;
  for (unsigned i = 0; i < texels.size(); ++i) {
    const unsigned first = 2 * partition.subset_of[i];
    for (unsigned c = 0; c < 4; ++c)
      texels[i][c] = weigh(ends[first][c], ends[first + 1][c],
                           (c == kAlpha ? alpha_weights : color_weights)[i]);
    if (rotation) std::swap(texels[i][rotation - 1], texels[i][kAlpha]);
  }
  return texels;
}

}  // namespace caprock::sim
