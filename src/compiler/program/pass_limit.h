#pragma once

// Bisection by number: which optional passes run, in which shaders.

#include <cstdint>
#include <optional>
#include <string_view>

namespace caprock {

inline constexpr uint32_t kNoPassLimit = UINT32_MAX;

// Shader numbers, from 1; both ends count.
struct ShaderRange {
  uint32_t first = 1;
  uint32_t last = UINT32_MAX;
};

// Reads `7`, `3-9`, `3-` or `-9`.
std::optional<ShaderRange> parse_shader_range(std::string_view text);

struct PassLimit {
  // What CAPROCK_PASS_LIMIT and CAPROCK_SHADER_RANGE say. A value that makes no sense warns.
  static const PassLimit& from_environment();

  // The number of the last optional pass that may run in a shader. A range without a limit
  // turns off all optional passes in its shaders.
  uint32_t for_shader(uint32_t shader_number) const;

  std::optional<uint32_t> last_pass;
  std::optional<ShaderRange> shaders;
};

}  // namespace caprock
