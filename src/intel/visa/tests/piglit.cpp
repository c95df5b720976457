#include "intel/visa/tests/piglit.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <span>
#include <utility>

#include <fmt/core.h>

#include "util/half.h"

namespace caprock::visa::piglit {
namespace {

using Words = std::vector<std::string>;

// Without comments, and with continued lines joined.
std::vector<Words> split_lines(const std::string& text) {
  std::vector<Words> lines(1);
  bool is_comment = false;
  bool continues = false;
  bool is_in_word = false;
  for (const char c : text) {
    if (c == '\n' && !std::exchange(continues, false)) lines.emplace_back();
    is_comment = c != '\n' && (is_comment || c == '#');
    continues |= c == '\\' && !is_comment;
    const bool is_part = !is_comment && c > ' ' && c != '\\' && c != ':';
    if (is_part && !is_in_word) lines.back().emplace_back();
    if (is_part) lines.back().back() += c;
    is_in_word = is_part;
  }
  return lines;
}

bool is_real(const std::string& type) {
  return type == "half" || type == "float" || type == "double";
}

unsigned size_of(const std::string& type) {
  if (type.ends_with("char")) return 1;
  if (type.ends_with("short") || type == "half") return 2;
  return type.ends_with("long") || type == "double" ? 8 : 4;
}

uint64_t bits_of(const std::string& type, const std::string& word) {
  if (!is_real(type)) return std::strtoull(word.c_str(), nullptr, 0);
  const double value = std::strtod(word.c_str(), nullptr);
  if (type == "half") return to_half(value);
  return type == "float" ? std::bit_cast<uint32_t>(static_cast<float>(value))
                         : std::bit_cast<uint64_t>(value);
}

double value_of(const std::string& type, uint64_t bits) {
  if (type == "half") return half_to_float(bits);
  return type == "float" ? std::bit_cast<float>(static_cast<uint32_t>(bits))
                         : std::bit_cast<double>(bits);
}

// `[buffer] int4[2] [repeat] 1 2 ... [tolerance 1 [ulp]]`. A vector of three takes the room of
// four.
Argument read_argument(std::span<const std::string> words) {
  Argument argument{.is_buffer = words[0] == "buffer"};
  const std::string& spelling = words[argument.is_buffer];
  const size_t bracket = spelling.find('[');
  argument.type = spelling.substr(0, spelling.find_first_of("0123456789["));
  argument.components =
      std::max(std::strtoul(spelling.c_str() + argument.type.size(), nullptr, 10), 1UL);
  const size_t length =
      bracket == std::string::npos ? 1 : std::strtoul(&spelling[bracket + 1], nullptr, 0);

  words = words.subspan(argument.is_buffer + 1);
  if (!words.empty() && words[0] == "repeat") words = words.subspan(1);
  const auto tolerance = std::ranges::find(words, "tolerance");
  if (words.end() - tolerance > 1) {
    argument.tolerance = std::strtod(tolerance[1].c_str(), nullptr);
    argument.tolerance_in_ulps = words.back() == "ulp";
  }
  words = words.first(tolerance - words.begin());

  const unsigned size = size_of(argument.type);
  const unsigned stride = std::bit_ceil(argument.components);
  argument.bytes.resize(length * stride * size);
  for (size_t i = 0; !words.empty() && i < length * argument.components; ++i) {
    const uint64_t bits = bits_of(argument.type, words[i % words.size()]);
    std::memcpy(
        &argument.bytes[(i / argument.components * stride + i % argument.components) * size], &bits,
        size);
  }
  return argument;
}

void read_line(const Words& words, Test& test) {
  const std::string& key = words[0];
  const auto number = [&](size_t i) {
    return static_cast<uint32_t>(i < words.size() ? std::strtoul(words[i].c_str(), nullptr, 0) : 0);
  };
  if (key == "kernel_name") test.kernel = words[1];
  if (key == "dimensions") test.dimensions = number(1);
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (key == "global_size") test.global_size[axis] = std::max(number(1 + axis), 1U);
    if (key == "local_size") test.local_size[axis] = std::max(number(1 + axis), 1U);
    if (key == "global_offset") test.global_offset[axis] = number(1 + axis);
  }
  if ((key != "arg_in" && key != "arg_out") || words.size() < 4) return;
  if (words[2] == "image" || words[2] == "sampler")
    test.needs_images = true;
  else
    (key == "arg_in" ? test.inputs : test.outputs)[number(1)] =
        read_argument(std::span(words).subspan(2));
}

}  // namespace

std::vector<Test> read_tests(const std::string& text) {
  Test defaults;
  std::vector<Test> tests;
  for (const Words& words : split_lines(text.substr(0, text.find("!*/")))) {
    if (!words.empty() && words[0] == "[test]") tests.push_back(defaults);
    if (words.size() > 1) read_line(words, tests.empty() ? defaults : tests.back());
  }
  return tests;
}

std::string compare(const Argument& expected, const std::vector<uint8_t>& actual) {
  const unsigned size = size_of(expected.type);
  for (size_t i = 0; i * size < expected.bytes.size(); ++i) {
    uint64_t wanted = 0;
    uint64_t got = 0;
    std::memcpy(&wanted, &expected.bytes[i * size], size);
    std::memcpy(&got, &actual[i * size], size);
    if (i % std::bit_ceil(expected.components) >= expected.components) continue;
    double distance = static_cast<double>(std::max(wanted, got) - std::min(wanted, got));
    if (is_real(expected.type)) {
      const double a = value_of(expected.type, wanted);
      const double b = value_of(expected.type, got);
      if (a == b || (std::isnan(a) && std::isnan(b))) continue;
      if (!expected.tolerance_in_ulps) distance = std::abs(a - b);
    }
    if (!(distance <= expected.tolerance))
      return fmt::format("element {} is {:#x}, not {:#x}", i, got, wanted);
  }
  return "";
}

}  // namespace caprock::visa::piglit
