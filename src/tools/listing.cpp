#include "tools/listing.h"

#include <algorithm>
#include <charconv>
#include <optional>

#include <fmt/core.h>

#include "tools/table.h"

namespace caprock::tools {
namespace {

// Every disassembler starts an instruction's row with its offset, bare or in a comment.
std::optional<uint32_t> offset_of(std::string_view row) {
  if (row.starts_with("//")) return std::nullopt;
  row.remove_prefix(std::min(row.find_first_not_of("/* "), row.size()));
  uint32_t offset = 0;
  const char* end = std::from_chars(row.begin(), row.end(), offset, 16).ptr;
  return end - row.begin() >= 4 ? std::optional(offset) : std::nullopt;
}

}  // namespace

std::vector<std::string_view> split_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(lines.back().size() + 1, text.size()));
  }
  return lines;
}

std::vector<ListingRow> listing_rows(std::string_view listing, const CompileTrace& trace) {
  std::vector<ListingRow> rows;
  size_t next = 0;
  for (const std::string_view text : split_lines(listing)) {
    const bool is_next = next < trace.code.size() && offset_of(text) == trace.code[next].offset;
    rows.push_back({text, is_next ? &trace.code[next++] : nullptr});
  }
  return rows;
}

std::string listing_with_source(std::string_view listing, const CompileTrace& trace,
                                const spirv::SourceLines& source, std::string_view main_file) {
  std::string text;
  uint32_t shown = 0;
  for (const ListingRow& row : listing_rows(listing, trace)) {
    if (row.instruction && row.instruction->line && row.instruction->line != shown) {
      shown = row.instruction->line;
      const std::string_view file = source.file_of(shown, main_file);
      text += fmt::format("// {}:{}", printable(file.substr(file.rfind('/') + 1)),
                          spirv::SourceLines::number_in_file(shown));
      if (const auto found = source.texts().find(shown); found != source.texts().end()) {
        const std::string_view line = found->second;
        text += ": " +
                printable(line.substr(std::min(line.find_first_not_of(" \t"), line.size())), true);
      }
      text += '\n';
    }
    text.append(row.text) += '\n';
  }
  return text;
}

}  // namespace caprock::tools
