#include "reduce/test_file.h"

#include <algorithm>
#include <vector>

#include "check/failure.h"
#include "compiler/nir/text/parse.h"
#include "compiler/nir/text/print.h"

namespace caprock::reduce {
namespace {

std::string full_text(const nir::Shader& shader) {
  return nir::print_shader(shader, {.inline_constants = true, .annotations = false});
}

std::string_view trimmed(std::string_view line) {
  line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
  return line;
}

bool is_inferred(std::string_view line) {
  constexpr std::string_view kStarts[] = {"block ", "// succs:", "decl_function ", "impl ",
                                          "shader: MESA_SHADER_COMPUTE"};
  return line.empty() || std::ranges::any_of(kStarts, [&](std::string_view start) {
           return line.starts_with(start);
         });
}

// The printer lines its columns up with spaces.
std::string single_spaced(std::string_view line) {
  std::string text(line);
  text.erase(
      std::unique(text.begin(), text.end(), [](char a, char b) { return a == ' ' && b == ' '; }),
      text.end());
  return text;
}

std::string strip(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const size_t length = std::min(text.find('\n'), text.size());
    const std::string_view line = trimmed(text.substr(0, length));
    text.remove_prefix(std::min(length + 1, text.size()));
    if (line == "}" && lines.back() == "} else {") lines.pop_back();
    if (!is_inferred(line)) lines.push_back(line);
  }
  lines.pop_back();  // The function's brace.

  std::string result;
  size_t depth = 0;
  for (const std::string_view line : lines) {
    depth -= line.starts_with('}') && depth > 0;
    result += std::string(2 * depth, ' ') + single_spaced(line) + '\n';
    depth += line.ends_with('{');
  }
  return result;
}

}  // namespace

std::string compact_text(const nir::Shader& shader) {
  const std::string full = full_text(shader);
  const std::string compact = strip(full);
  bool is_same = false;
  check::failure_of("the reduced shader", [&] {
    is_same =
        shader.functions.size() == 1 && strip(full_text(*nir::parse_shader(compact))) == compact;
  });
  return is_same ? compact : full;
}

}  // namespace caprock::reduce
