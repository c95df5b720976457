#pragma once

#include <cstdint>
#include <cstring>

#include "sim/compression/block_format.h"
#include "util/bits.h"

namespace caprock::sim {

// Reads a block's fields from its lowest bit up.
class BlockReader {
 public:
  BlockReader(const uint8_t* block, size_t bytes) { std::memcpy(&bits_, block, bytes); }

  uint32_t take(unsigned count) {
    const auto field = static_cast<uint32_t>(bits_ & low_bits(count));
    bits_ >>= count;
    return field;
  }

 private:
  __uint128_t bits_ = 0;
};

// Widens to 8 bits by repeating the highest ones.
constexpr uint16_t widen_to_byte(uint32_t value, unsigned bits) {
  return value << (8 - bits) | value >> (2 * bits - 8);
}

BlockTexels decode_bc1(const uint8_t* block);
BlockTexels decode_bc2(const uint8_t* block);
BlockTexels decode_bc3(const uint8_t* block);
// BC4 has one channel, and BC5 two.
BlockTexels decode_rgtc(const uint8_t* block, unsigned channels, bool is_signed);
BlockTexels decode_bc6h(const uint8_t* block, bool is_signed);
BlockTexels decode_bc7(const uint8_t* block);

}  // namespace caprock::sim
