#include "compiler/nir/text/mesa_log.h"

#include <algorithm>

#include "util/lexer.h"

namespace caprock::nir {
namespace {

constexpr std::string_view kStart = "shader: MESA_SHADER_";

// What follows the current line and any blank ones.
std::string_view after_line(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_of("\r\n"), text.size()));
  return text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
}

// Up to the brace that closes its last function.
size_t length_of_dump(std::string_view text) {
  text = text.substr(0, text.find(kStart, 1));
  int depth = 0;
  for (std::string_view rest = text; !rest.empty(); rest = after_line(rest)) {
    const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
    if (line.starts_with("decl_var")) continue;
    depth += static_cast<int>(std::ranges::count(line, '{') - std::ranges::count(line, '}'));
    if (depth == 0 && line.starts_with('}') && !after_line(rest).starts_with("decl_function"))
      return text.size() - rest.size() + 1;
  }
  return text.size();
}

}  // namespace

std::vector<MesaDump> find_mesa_dumps(std::string_view log) {
  std::vector<MesaDump> dumps;
  if (read_text_format(log)) return dumps;
  uint32_t lines = 0;
  for (size_t start; (start = log.find(kStart)) != std::string_view::npos;) {
    lines += std::ranges::count(log.substr(0, start), '\n');
    log.remove_prefix(start);
    // Only Mesa prints the hash of the source.
    if (after_line(log).starts_with("source_"))
      dumps.push_back({log.substr(0, length_of_dump(log)), lines});
    log.remove_prefix(kStart.size());
  }
  return dumps;
}

}  // namespace caprock::nir
