#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "sim/compression/partitions.h"

namespace caprock::sim {
namespace {

constexpr uint16_t kHalfOne = 0x3c00;

struct Mode {
  uint8_t number;
  uint8_t subsets;
  bool has_deltas;
  // The header after the mode's number, in fields of four letters: the channel, the end point, and
  // the first and last bit to fill, in hex.
  std::string_view fields;
};

constexpr Mode kModes[] = {
    {0, 2, true,
     "g244 b244 b344 r009 g009 b009 r104 g344 g203 g104 b300 g303 b104 b311 b203 r204 b322 r304 "
     "b333"},
    {1, 2, true,
     "g255 g345 r006 b301 b244 g006 b255 b322 g244 b006 b333 b354 r105 g203 g105 g303 b105 b203 "
     "r205 "
     "r305"},
    {2, 2, true,
     "r009 g009 b009 r104 r0aa g203 g103 g0aa b300 g303 b103 b0aa b311 b203 r204 b322 r304 b333"},
    {6, 2, true,
     "r009 g009 b009 r103 r0aa g344 g203 g104 g0aa g303 b103 b0aa b311 b203 r203 b300 b322 r303 "
     "g244 "
     "b333"},
    {10, 2, true,
     "r009 g009 b009 r103 r0aa b244 g203 g103 g0aa b300 g303 b104 b0aa b203 r203 b312 r303 b343"},
    {14, 2, true,
     "r008 b244 g008 g244 b008 b344 r104 g344 g203 g104 b300 g303 b104 b311 b203 r204 b322 r304 "
     "b333"},
    {18, 2, true,
     "r007 g344 b244 g007 b322 g244 b007 b334 r105 g203 g104 b300 g303 b104 b311 b203 r205 r305"},
    {22, 2, true,
     "r007 b300 b244 g007 g254 b007 g355 b344 r104 g344 g203 g105 g303 b104 b311 b203 r204 b322 "
     "r304 "
     "b333"},
    {26, 2, true,
     "r007 b311 b244 g007 b255 g244 b007 b354 r104 g344 g203 g104 b300 g303 b105 b203 r204 b322 "
     "r304 "
     "b333"},
    {30, 2, false,
     "r005 g344 b301 b244 g005 g255 b255 b322 g244 b005 g355 b333 b354 r105 g203 g105 g303 b105 "
     "b203 "
     "r205 r305"},
    {3, 1, false, "r009 g009 b009 r109 g109 b109"},
    {7, 1, true, "r009 g009 b009 r108 r0aa g108 g0aa b108 b0aa"},
    {11, 1, true, "r009 g009 b009 r107 r0ba g107 g0ba b107 b0ba"},
    {15, 1, true, "r009 g009 b009 r103 r0fa g103 g0fa b103 b0fa"},
};

struct Field {
  int32_t value = 0;
  unsigned bits = 0;
};
using Channel = std::array<Field, 4>;  // Its end points.

std::array<Channel, 3> take_header(BlockReader& reader, const Mode& mode) {
  constexpr std::string_view kHex = "0123456789abcdef";
  std::array<Channel, 3> channels{};
  for (size_t at = 0; at < mode.fields.size(); at += 5) {
    const std::string_view name = mode.fields.substr(at, 4);
    Field& field = channels[std::string_view("rgb").find(name[0])][kHex.find(name[1])];
    const size_t last = kHex.find(name[3]);
    for (size_t bit = kHex.find(name[2]);; bit += bit < last ? 1 : -1) {
      field.value |= reader.take(1) << bit;
      ++field.bits;
      if (bit == last) break;
    }
  }
  return channels;
}

// To 16 bits, or 15 and a sign.
int32_t widen(int32_t value, unsigned bits, bool is_signed) {
  const unsigned from = bits - is_signed;
  const unsigned to = 16 - is_signed;
  if (from >= 15 || value == 0) return value;
  const int32_t size = std::abs(value);
  const int32_t wide =
      size >= (1 << from) - 1 ? (1 << to) - 1 : ((size << to) + (1 << (to - 1))) >> from;
  return value < 0 ? -wide : wide;
}

std::array<int32_t, 4> end_points(const Channel& channel, const Mode& mode, bool is_signed) {
  const auto [base, bits] = channel[0];
  std::array<int32_t, 4> ends{};
  for (unsigned end = 0; end < 2U * mode.subsets; ++end) {
    int64_t value = channel[end].value;
    if (end && mode.has_deltas)
      value = (base + sign_extend(value, channel[end].bits)) & low_bits(bits);
    ends[end] = widen(is_signed ? sign_extend(value, bits) : value, bits, is_signed);
  }
  return ends;
}

uint16_t to_half_bits(int32_t value, bool is_signed) {
  const int32_t size = std::abs(value) * 31 >> (is_signed ? 5 : 6);
  return value < 0 ? 0x8000 | size : size;
}

}  // namespace

BlockTexels decode_bc6h(const uint8_t* block, bool is_signed) {
  BlockTexels texels;
  texels.fill({0, 0, 0, kHalfOne});
  BlockReader reader(block, 16);
  const uint32_t number = reader.take(block[0] & 2 ? 5 : 2);
  const Mode* mode = std::ranges::find(kModes, number, &Mode::number);
  if (mode == std::end(kModes)) return texels;

  const std::array<Channel, 3> channels = take_header(reader, *mode);
  const Partition partition(mode->subsets, reader.take(mode->subsets == 2 ? 5 : 0));
  const auto weights = partition.take_weights(reader, mode->subsets == 2 ? 3 : 4);
  for (unsigned c = 0; c < 3; ++c) {
    const std::array<int32_t, 4> ends = end_points(channels[c], *mode, is_signed);
    for (unsigned i = 0; i < texels.size(); ++i) {
      const unsigned first = 2 * partition.subset_of[i];
      texels[i][c] = to_half_bits(weigh(ends[first], ends[first + 1], weights[i]), is_signed);
    }
  }
  return texels;
}

}  // namespace caprock::sim
