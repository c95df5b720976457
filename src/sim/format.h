#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace caprock::sim {

// Four components as a shader holds them: the bits of floats, or integers for integer formats.
using Texel = std::array<uint32_t, 4>;

// The values are VkFormat's. Only formats that code names are listed; `all_formats` has the rest.
enum class Format : uint32_t {
  undefined = 0,
  r8_unorm = 9,
  r8g8b8a8_unorm = 37,
  r8g8b8a8_snorm = 38,
  r8g8b8a8_uint = 41,
  r8g8b8a8_sint = 42,
  r8g8b8a8_srgb = 43,
  r16_unorm = 70,
  r16_snorm = 71,
  r16g16_unorm = 77,
  r16g16_snorm = 78,
  r16g16b16a16_unorm = 91,
  r16g16b16a16_sfloat = 97,
  r32_uint = 98,
  r32_sint = 99,
  r32_sfloat = 100,
  r32g32_uint = 101,
  r32g32b32a32_uint = 107,
  r32g32b32a32_sint = 108,
  r32g32b32a32_sfloat = 109,
  b10g11r11_ufloat_pack32 = 122,
  e5b9g9r9_ufloat_pack32 = 123,
  d16_unorm = 124,
  d32_sfloat = 126,
};

enum class Numeric : uint8_t { unorm, snorm, uscaled, sscaled, uint, sint, ufloat, sfloat, srgb };

struct FormatInfo {
  struct Channel {
    uint8_t offset = 0;  // In bits from the start of the texel.
    uint8_t bits = 0;    // 0 where the format lacks it.
  };

  Format format;
  std::string_view name;  // Vulkan's, in lower case without the prefix.
  uint8_t bytes;
  Numeric numeric;
  std::array<Channel, 4> channels;  // Red (or depth, or stencil), green, blue, alpha.

  bool is_integer() const { return numeric == Numeric::uint || numeric == Numeric::sint; }
};

std::span<const FormatInfo> all_formats();
const FormatInfo* find_format(Format format);
const FormatInfo* find_format(std::string_view name);
// The format must be known.
const FormatInfo& format_info(Format format);

// Missing channels read as (0, 0, 0, 1).
Texel unpack_texel(const FormatInfo& format, const uint8_t* bytes);
void pack_texel(const FormatInfo& format, const Texel& texel, uint8_t* bytes);

}  // namespace caprock::sim
