#include "sim/format.h"

#include <algorithm>
#include <cassert>
#include <deque>
#include <string>
#include <vector>

namespace caprock::sim {
namespace {

// Formats with consecutive VkFormat values that differ only in their numeric type.
struct Family {
  uint32_t first_value;
  std::string_view channels;  // As in the name: a letter, then a width, for each.
  std::string_view pack;      // Packed formats list their channels from the highest bit down.
  std::span<const Numeric> numerics;
};

using enum Numeric;
constexpr Numeric kNarrow[] = {unorm, snorm, uscaled, sscaled, uint, sint, srgb};
constexpr Numeric kTenBit[] = {unorm, snorm, uscaled, sscaled, uint, sint};
constexpr Numeric kHalf[] = {unorm, snorm, uscaled, sscaled, uint, sint, sfloat};
constexpr Numeric kWide[] = {uint, sint, sfloat};
constexpr Numeric kUnorm[] = {unorm};
constexpr Numeric kUfloat[] = {ufloat};
constexpr Numeric kSfloat[] = {sfloat};
constexpr Numeric kUint[] = {uint};

constexpr Family kFamilies[] = {
    {1, "r4g4", "_pack8", kUnorm},
    {2, "r4g4b4a4", "_pack16", kUnorm},
    {3, "b4g4r4a4", "_pack16", kUnorm},
    {4, "r5g6b5", "_pack16", kUnorm},
    {5, "b5g6r5", "_pack16", kUnorm},
    {6, "r5g5b5a1", "_pack16", kUnorm},
    {7, "b5g5r5a1", "_pack16", kUnorm},
    {8, "a1r5g5b5", "_pack16", kUnorm},
    {9, "r8", "", kNarrow},
    {16, "r8g8", "", kNarrow},
    {23, "r8g8b8", "", kNarrow},
    {30, "b8g8r8", "", kNarrow},
    {37, "r8g8b8a8", "", kNarrow},
    {44, "b8g8r8a8", "", kNarrow},
    {51, "a8b8g8r8", "_pack32", kNarrow},
    {58, "a2r10g10b10", "_pack32", kTenBit},
    {64, "a2b10g10r10", "_pack32", kTenBit},
    {70, "r16", "", kHalf},
    {77, "r16g16", "", kHalf},
    {84, "r16g16b16", "", kHalf},
    {91, "r16g16b16a16", "", kHalf},
    {98, "r32", "", kWide},
    {101, "r32g32", "", kWide},
    {104, "r32g32b32", "", kWide},
    {107, "r32g32b32a32", "", kWide},
    {122, "b10g11r11", "_pack32", kUfloat},
    {123, "e5b9g9r9", "_pack32", kUfloat},
    {124, "d16", "", kUnorm},
    {125, "x8_d24", "_pack32", kUnorm},
    {126, "d32", "", kSfloat},
    {127, "s8", "", kUint},
};

FormatInfo lay_out(const Family& family) {
  FormatInfo info{};
  unsigned total = 0;
  for (std::string_view rest = family.channels; !rest.empty();) {
    const char letter = rest[0];
    const size_t end = std::min(rest.find_first_not_of("0123456789", 1), rest.size());
    const unsigned bits = end > 1 ? std::stoi(std::string(rest.substr(1, end - 1))) : 0;
    const size_t channel =
        letter == 'd' || letter == 's' ? 0 : std::string_view("rgba").find(letter);
    if (channel < 4)
      info.channels[channel] = {static_cast<uint8_t>(total), static_cast<uint8_t>(bits)};
    total += bits;
    rest.remove_prefix(end);
  }
  info.bytes = total / 8;
  if (!family.pack.empty())
    for (FormatInfo::Channel& channel : info.channels)
      if (channel.bits) channel.offset = total - channel.offset - channel.bits;
  return info;
}

struct FormatTable {
  FormatTable() {
    constexpr std::string_view kSuffixes[] = {"_unorm", "_snorm",  "_uscaled", "_sscaled", "_uint",
                                              "_sint",  "_ufloat", "_sfloat",  "_srgb"};
    for (const Family& family : kFamilies) {
      FormatInfo info = lay_out(family);
      uint32_t value = family.first_value;
      for (const Numeric numeric : family.numerics) {
        info.format = static_cast<Format>(value++);
        info.numeric = numeric;
        info.name = names.emplace_back(family.channels)
                        .append(kSuffixes[static_cast<int>(numeric)])
                        .append(family.pack);
        formats.push_back(info);
      }
    }
  }

  std::deque<std::string> names;
  std::vector<FormatInfo> formats;  // By value.
};

}  // namespace

std::span<const FormatInfo> all_formats() {
  static const FormatTable table;
  return table.formats;
}

const FormatInfo* find_format(Format format) {
  const auto formats = all_formats();
  const auto found = std::ranges::lower_bound(formats, format, {}, &FormatInfo::format);
  return found != formats.end() && found->format == format ? &*found : nullptr;
}

const FormatInfo* find_format(std::string_view name) {
  const auto formats = all_formats();
  const auto found = std::ranges::find(formats, name, &FormatInfo::name);
  return found != formats.end() ? &*found : nullptr;
}

const FormatInfo& format_info(Format format) {
  const FormatInfo* info = find_format(format);
  assert(info);
  return *info;
}

}  // namespace caprock::sim
