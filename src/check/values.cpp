#include "check/values.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "compiler/nir/float_ops.h"

namespace caprock::check {
namespace {

uint64_t draw_integer(IntegerStyle style, Random& random) {
  switch (style) {
    case IntegerStyle::tiny: return random.below(3);
    case IntegerStyle::counts: return random.between(1, 6);
    case IntegerStyle::small: return random.below(16);
    case IntegerStyle::sizes: return uint64_t{1} << random.below(10);
    case IntegerStyle::offsets: return 32 * random.below(16);
    case IntegerStyle::any: break;
  }
  return random.bits();
}

double draw_real(RealStyle style, Random& random) {
  switch (style) {
    case RealStyle::unit: return static_cast<double>(random.between(16, 255)) / 256;
    case RealStyle::signed_: return static_cast<double>(2 * random.between(-256, 255) + 1) / 256;
    case RealStyle::round_numbers:
      return random.pick({0.0, 0.0, 1.0, 1.0, 0.25, 0.5, 2.0, 3.0, -1.0, 8.0});
    case RealStyle::zero: return 0;
    case RealStyle::one: return 1;
    case RealStyle::full_precision: break;
  }
  return static_cast<double>(random.between(-(1LL << 50), 1LL << 52)) * 0x1.8p-52;
}

}  // namespace

Style Style::random(Random& random) {
  using enum IntegerStyle;
  using enum RealStyle;
  return {random.pick({tiny, counts, counts, small, sizes, any}),
          random.pick({unit, unit, signed_, signed_, round_numbers, full_precision})};
}

uint64_t draw_address(Random& random) {
  constexpr uint64_t kAlignment = 1024;
  return kHeapAddress + kAlignment * random.between(16, kHeapBytes / kAlignment / 2);
}

uint64_t encode_real(const Field& field, double value) {
  // Thirteen bits here and six in each barycentric leave room for any order of interpolating.
  if (field.kind == FieldKind::varying)
    value = std::isnan(value)
                ? 0
                : std::clamp(std::nearbyint(value * 256), -4096.0, 4096.0) / 256 + 0.0;
  return nir::float_ops::encode({field.bytes * 8U}, value);
}

uint64_t draw(const Field& field, const Style& style, Random& random) {
  if (field.kind == FieldKind::address && style.addresses) return draw_address(random);
  if (field.is_real()) return encode_real(field, draw_real(style.reals, random));
  return draw_integer(style.integers, random);
}

void write_field(std::span<uint8_t> bytes, uint64_t offset, unsigned size, uint64_t value) {
  if (offset + size <= bytes.size()) std::memcpy(&bytes[offset], &value, size);
}

uint64_t read_field(std::span<const uint8_t> bytes, uint64_t offset, unsigned size) {
  uint64_t value = 0;
  if (offset + size <= bytes.size()) std::memcpy(&value, &bytes[offset], size);
  return value;
}

void fill_fixed(const BlockLayout& layout, std::span<uint8_t> bytes, const Style& style,
                Random& random) {
  for (const Field& field : layout.fixed)
    write_field(bytes, field.offset, field.bytes, draw(field, style, random));
}

void fill_array(const BlockLayout& layout, std::span<uint8_t> bytes, const Style& style,
                Random& random) {
  if (!layout.stride || layout.fixed_bytes >= bytes.size()) return;
  const std::span<uint8_t> array = bytes.subspan(layout.fixed_bytes);
  // A long array repeats, after a prime number of elements so that no stride in a shader hides it.
  const size_t elements = layout.element.size() > 16 ? 37 : 509;
  const size_t period = std::min(array.size(), elements * layout.stride);
  for (size_t start = 0; start < period; start += layout.stride)
    for (const Field& field : layout.element)
      write_field(array, start + field.offset, field.bytes, draw(field, style, random));
  for (size_t start = period; start < array.size(); start += period)
    std::copy_n(array.begin(), std::min(period, array.size() - start), &array[start]);
}

}  // namespace caprock::check
