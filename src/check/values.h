#pragma once

#include <cstdint>
#include <span>

#include "check/interface.h"
#include "check/random.h"

namespace caprock::check {

// What device addresses in generated inputs point into. It is the first memory mapped.
inline constexpr uint64_t kHeapAddress = uint64_t{1} << 32;
inline constexpr uint32_t kHeapBytes = 1 << 18;

enum class IntegerStyle : uint8_t { tiny, counts, small, sizes, offsets, any };
enum class RealStyle : uint8_t { unit, signed_, round_numbers, zero, one, full_precision };

// The kind of values that one block gets.
struct Style {
  static Style random(Random& random);

  IntegerStyle integers = IntegerStyle::counts;
  RealStyle reals = RealStyle::unit;
  bool addresses = false;  // Whether 64-bit integers point into the heap.
};

uint64_t draw(const Field& field, const Style& style, Random& random);
uint64_t draw_address(Random& random);

// The bits of the nearest value that a float field may hold.
uint64_t encode_real(const Field& field, double value);

void write_field(std::span<uint8_t> bytes, uint64_t offset, unsigned size, uint64_t value);
uint64_t read_field(std::span<const uint8_t> bytes, uint64_t offset, unsigned size);

void fill_fixed(const BlockLayout& layout, std::span<uint8_t> bytes, const Style& style,
                Random& random);
void fill_array(const BlockLayout& layout, std::span<uint8_t> bytes, const Style& style,
                Random& random);

}  // namespace caprock::check
