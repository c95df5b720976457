#include "sim/format.h"

#include <bit>
#include <random>

#include <gtest/gtest.h>

namespace caprock::sim {
namespace {

Texel floats(float r, float g, float b, float a) {
  return std::bit_cast<Texel>(std::array{r, g, b, a});
}

TEST(Format, NamesMatchVulkanValues) {
  const std::pair<uint32_t, std::string_view> known[] = {
      {4, "r5g6b5_unorm_pack16"},   {43, "r8g8b8a8_srgb"},
      {44, "b8g8r8a8_unorm"},       {68, "a2b10g10r10_uint_pack32"},
      {97, "r16g16b16a16_sfloat"},  {109, "r32g32b32a32_sfloat"},
      {125, "x8_d24_unorm_pack32"}, {127, "s8_uint"}};
  for (const auto& [value, name] : known) EXPECT_EQ(format_info(Format{value}).name, name);
  EXPECT_EQ(find_format(Format::undefined), nullptr);
}

TEST(Format, PacksKnownTexels) {
  const struct {
    std::string_view format;
    Texel texel;
    uint32_t stored;
  } cases[] = {
      {"b8g8r8a8_unorm", floats(1, 0.5, -3, 0.2), 0x33ff8000},
      {"r8g8b8a8_snorm", floats(-1, 1, -2, 0), 0x00817f81},
      {"r8g8b8a8_srgb", floats(0.5, 0, 1, 0.5), 0x80ff00bc},
      {"r5g6b5_unorm_pack16", floats(1, 0, 0, 1), 0xf800},
      {"a2b10g10r10_unorm_pack32", floats(1, 0, 0, 1), 0xc00003ff},
      {"r16g16_sfloat", floats(1, -2, 0, 0), 0xc0003c00},
      {"r8g8_sint", {static_cast<uint32_t>(-200), 200, 0, 0}, 0x7f80},
      {"b10g11r11_ufloat_pack32", floats(1, -1, 1, 0), 0x780003c0},
      {"e5b9g9r9_ufloat_pack32", floats(1, 0.5, 0, 0), 0x80010100},
      {"x8_d24_unorm_pack32", floats(1, 0, 0, 0), 0x00ffffff},
  };
  for (const auto& test : cases) {
    uint32_t stored = 0;
    pack_texel(*find_format(test.format), test.texel, reinterpret_cast<uint8_t*>(&stored));
    EXPECT_EQ(stored, test.stored) << test.format;
  }
}

TEST(Format, MissingChannelsReadAsOpaqueBlack) {
  const uint8_t bytes[] = {255};
  EXPECT_EQ(unpack_texel(*find_format("r8_unorm"), bytes), floats(1, 0, 0, 1));
  EXPECT_EQ(unpack_texel(*find_format("r8_uint"), bytes), (Texel{255, 0, 0, 1}));
}

TEST(Format, EveryFormatKeepsWhatItCanHold) {
  std::mt19937 random(1);
  for (const FormatInfo& format : all_formats()) {
    for (int round = 0; round < 50; ++round) {
      std::array<uint8_t, 16> bytes{};
      for (uint8_t& byte : bytes) byte = random();
      // The first trip settles NaNs.
      pack_texel(format, unpack_texel(format, bytes.data()), bytes.data());
      const Texel texel = unpack_texel(format, bytes.data());
      pack_texel(format, texel, bytes.data());
      ASSERT_EQ(unpack_texel(format, bytes.data()), texel) << format.name;
    }
  }
}

}  // namespace
}  // namespace caprock::sim
