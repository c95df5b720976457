#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace caprock::tools {

inline constexpr uint32_t kMaxPictureExtent = 16384;

// Rows of 8-bit red, green, blue and alpha, from the top.
struct Picture {
  uint32_t width = 0;
  uint32_t height = 0;
  std::vector<uint8_t> pixels;
};

Picture decode_png(std::string_view bytes);
std::string encode_png(const Picture& picture);

}  // namespace caprock::tools
