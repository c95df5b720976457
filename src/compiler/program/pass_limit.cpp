#include "compiler/program/pass_limit.h"

#include <cstdio>
#include <cstdlib>

#include <fmt/core.h>

#include "util/lexer.h"

namespace caprock {
namespace {

std::optional<uint32_t> parse_number(std::string_view text) {
  const std::optional<uint64_t> number = parse_unsigned(text);
  if (!number || *number > UINT32_MAX) return std::nullopt;
  return static_cast<uint32_t>(*number);
}

template <class T>
std::optional<T> read_variable(const char* variable, std::optional<T> (*parse)(std::string_view),
                               std::string_view expected) {
  const char* text = std::getenv(variable);
  if (!text || !*text) return std::nullopt;
  const std::optional<T> value = parse(text);
  if (!value)
    fmt::print(stderr, "caprock: warning: {} takes {}, not '{}'\n", variable, expected, text);
  return value;
}

}  // namespace

std::optional<ShaderRange> parse_shader_range(std::string_view text) {
  const size_t dash = text.find('-');
  const std::string_view low = text.substr(0, dash);
  const std::string_view high = dash == std::string_view::npos ? low : text.substr(dash + 1);
  if (low.empty() && high.empty()) return std::nullopt;
  const std::optional<uint32_t> first = low.empty() ? 1 : parse_number(low);
  const std::optional<uint32_t> last = high.empty() ? UINT32_MAX : parse_number(high);
  if (!first || !last || *first == 0 || *first > *last) return std::nullopt;
  return ShaderRange{*first, *last};
}

const PassLimit& PassLimit::from_environment() {
  static const PassLimit limit{
      read_variable("CAPROCK_PASS_LIMIT", parse_number, "a number"),
      read_variable("CAPROCK_SHADER_RANGE", parse_shader_range, "FIRST-LAST, counted from 1")};
  return limit;
}

uint32_t PassLimit::for_shader(uint32_t shader_number) const {
  if (!shaders) return last_pass.value_or(kNoPassLimit);
  const bool applies = shaders->first <= shader_number && shader_number <= shaders->last;
  return applies ? last_pass.value_or(0) : kNoPassLimit;
}

}  // namespace caprock
