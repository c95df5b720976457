// Conversions between stored texels and shader values.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "sim/format.h"
#include "util/bits.h"
#include "util/half.h"

namespace caprock::sim {
namespace {

constexpr unsigned kAlpha = 3;
constexpr int kSharedMantissaBits = 9;
constexpr int kSharedExponentBias = 15;
constexpr unsigned kSharedExponentShift = 27;

uint32_t bits_of(double value) { return std::bit_cast<uint32_t>(static_cast<float>(value)); }

// NaN converts to zero.
double clamped(float value, double low, double high) {
  return std::isnan(value) ? 0 : std::clamp<double>(value, low, high);
}

double srgb_to_linear(double c) {
  return c <= 0.04045 ? c / 12.92 : std::pow((c + 0.055) / 1.055, 2.4);
}

double linear_to_srgb(double c) {
  return c <= 0.0031308 ? c * 12.92 : 1.055 * std::pow(c, 1 / 2.4) - 0.055;
}

// 10 and 11-bit floats are halves without the sign and the low mantissa bits.
uint32_t to_small_float(float value, unsigned bits) {
  if (std::isnan(value)) return low_bits(bits);
  if (value <= 0) return 0;
  return to_half(value, Rounding::toward_zero) >> (15 - bits);
}

uint32_t decode(Numeric numeric, uint32_t raw, unsigned bits) {
  const auto max_unsigned = static_cast<double>(low_bits(bits));
  const auto max_signed = static_cast<double>(low_bits(bits - 1));
  const auto as_signed = static_cast<int32_t>(sign_extend(raw, bits));
  switch (numeric) {
    case Numeric::unorm: return bits_of(raw / max_unsigned);
    case Numeric::snorm: return bits_of(std::max(as_signed / max_signed, -1.0));
    case Numeric::uscaled: return bits_of(raw);
    case Numeric::sscaled: return bits_of(as_signed);
    case Numeric::uint: return raw;
    case Numeric::sint: return as_signed;
    case Numeric::ufloat: return bits_of(half_to_float(raw << (15 - bits)));
    case Numeric::sfloat: return bits == 32 ? raw : bits_of(half_to_float(raw));
    case Numeric::srgb: return bits_of(srgb_to_linear(raw / max_unsigned));
  }
  return 0;
}

uint32_t encode(Numeric numeric, uint32_t component, unsigned bits) {
  const auto value = std::bit_cast<float>(component);
  const auto max_unsigned = static_cast<double>(low_bits(bits));
  const auto max_signed = static_cast<double>(low_bits(bits - 1));
  switch (numeric) {
    case Numeric::unorm: return std::lrint(clamped(value, 0, 1) * max_unsigned);
    case Numeric::snorm: return std::lrint(clamped(value, -1, 1) * max_signed);
    case Numeric::uscaled: return std::lrint(clamped(value, 0, max_unsigned));
    case Numeric::sscaled: return std::lrint(clamped(value, -max_signed - 1, max_signed));
    case Numeric::uint: return std::min<uint64_t>(component, low_bits(bits));
    case Numeric::sint:
      return std::lrint(
          std::clamp<double>(static_cast<int32_t>(component), -max_signed - 1, max_signed));
    case Numeric::ufloat: return to_small_float(value, bits);
    case Numeric::sfloat: return bits == 32 ? component : to_half(value);
    case Numeric::srgb: return std::lrint(linear_to_srgb(clamped(value, 0, 1)) * max_unsigned);
  }
  return 0;
}

Numeric channel_numeric(const FormatInfo& format, unsigned channel) {
  return format.numeric == Numeric::srgb && channel == kAlpha ? Numeric::unorm : format.numeric;
}

Texel unpack_shared_exponent(uint32_t word) {
  const int scale =
      static_cast<int>(word >> kSharedExponentShift) - kSharedExponentBias - kSharedMantissaBits;
  Texel texel{0, 0, 0, bits_of(1)};
  for (int c = 0; c < 3; ++c)
    texel[c] = bits_of(
        std::ldexp(word >> (c * kSharedMantissaBits) & low_bits(kSharedMantissaBits), scale));
  return texel;
}

uint32_t pack_shared_exponent(const Texel& texel) {
  constexpr double kLargest = 65408;
  std::array<double, 3> rgb{};
  for (int c = 0; c < 3; ++c) rgb[c] = clamped(std::bit_cast<float>(texel[c]), 0, kLargest);
  const double largest = std::ranges::max(rgb);
  int exponent = largest > 0 ? std::max(0, std::ilogb(largest) + 1 + kSharedExponentBias) : 0;
  const auto mantissa = [&](double value) {
    return static_cast<uint32_t>(
        std::floor(std::ldexp(value, kSharedExponentBias + kSharedMantissaBits - exponent) + 0.5));
  };
  if (mantissa(largest) >> kSharedMantissaBits) ++exponent;
  uint32_t word = static_cast<uint32_t>(exponent) << kSharedExponentShift;
  for (int c = 0; c < 3; ++c) word |= mantissa(rgb[c]) << (c * kSharedMantissaBits);
  return word;
}

}  // namespace

// No channel crosses a 32-bit boundary, so both directions work on words.

Texel unpack_texel(const FormatInfo& format, const uint8_t* bytes) {
  Texel words{};
  std::memcpy(words.data(), bytes, format.bytes);
  if (format.format == Format::e5b9g9r9_ufloat_pack32) return unpack_shared_exponent(words[0]);
  Texel texel{0, 0, 0, format.is_integer() ? 1 : bits_of(1)};
  for (unsigned c = 0; c < 4; ++c) {
    const auto [offset, bits] = format.channels[c];
    if (!bits) continue;
    const uint32_t raw = words[offset / 32] >> (offset % 32) & low_bits(bits);
    texel[c] = decode(channel_numeric(format, c), raw, bits);
  }
  return texel;
}

void pack_texel(const FormatInfo& format, const Texel& texel, uint8_t* bytes) {
  Texel words{};
  if (format.format == Format::e5b9g9r9_ufloat_pack32) {
    words[0] = pack_shared_exponent(texel);
  } else {
    for (unsigned c = 0; c < 4; ++c) {
      const auto [offset, bits] = format.channels[c];
      if (!bits) continue;
      const uint32_t raw = encode(channel_numeric(format, c), texel[c], bits) & low_bits(bits);
      words[offset / 32] |= raw << (offset % 32);
    }
  }
  std::memcpy(bytes, words.data(), format.bytes);
}

}  // namespace caprock::sim
