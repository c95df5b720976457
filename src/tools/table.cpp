#include "tools/table.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "tools/json.h"

namespace caprock::tools {
namespace {

bool is_number(const Cell& cell) {
  return std::holds_alternative<uint64_t>(cell) || std::holds_alternative<double>(cell);
}

std::string cell_text(const Cell& cell) {
  if (const auto* count = std::get_if<uint64_t>(&cell)) return fmt::format("{}", *count);
  if (const auto* measured = std::get_if<double>(&cell)) return fmt::format("{:.1f}", *measured);
  const auto* text = std::get_if<std::string>(&cell);
  return text ? *text : "";
}

Json cell_json(const Cell& cell) {
  if (const auto* count = std::get_if<uint64_t>(&cell)) return *count;
  if (const auto* measured = std::get_if<double>(&cell)) return std::round(*measured * 10) / 10;
  const auto* text = std::get_if<std::string>(&cell);
  return text ? Json(*text) : Json();
}

std::string cell_csv(const Cell& cell) {
  std::string text = cell_text(cell);
  if (is_number(cell)) return text;
  // A spreadsheet would run such a cell as a formula.
  if (text.size() > 1 && text.find_first_of("=+-@\t\r") == 0) text.insert(0, "'");
  if (text.find_first_of(",;\"\t\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

size_t count_characters(std::string_view utf8) {
  return std::ranges::count_if(utf8, [](char c) { return (c & 0xc0) != 0x80; });
}

}  // namespace

std::string printable(std::string_view text, bool keep_lines) {
  std::string shown;
  for (const char c : text) {
    const auto byte = static_cast<uint8_t>(c);
    const bool is_control =
        (byte < ' ' || byte == 0x7f) && !(keep_lines && (c == '\n' || c == '\t'));
    shown += is_control ? fmt::format("\\x{:02x}", byte) : std::string(1, c);
  }
  return shown;
}

std::string Table::to_text() const {
  std::vector<std::vector<std::string>> lines{columns};
  std::vector<bool> numeric(columns.size());
  for (const Row& row : rows) {
    lines.emplace_back();
    for (size_t i = 0; i < row.size(); ++i) {
      lines.back().push_back(printable(cell_text(row[i])));
      if (is_number(row[i])) numeric[i] = true;
    }
  }
  std::vector<size_t> widths(columns.size());
  for (const std::vector<std::string>& line : lines)
    for (size_t i = 0; i < line.size(); ++i)
      widths[i] = std::max(widths[i], count_characters(line[i]));

  std::string text;
  for (const std::vector<std::string>& line : lines) {
    for (size_t i = 0; i < line.size(); ++i) {
      const std::string padding(widths[i] - count_characters(line[i]), ' ');
      text += (numeric[i] ? padding + line[i] : line[i] + padding) + "  ";
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string Table::to_csv() const {
  std::string text;
  const auto append = [&text](const Row& row) {
    for (size_t i = 0; i < row.size(); ++i) text += (i ? "," : "") + cell_csv(row[i]);
    text += '\n';
  };
  append(Row(columns.begin(), columns.end()));
  for (const Row& row : rows) append(row);
  return text;
}

std::string Table::to_json() const { return json_text(to_json_value(*this)); }

Json to_json_value(const Table& table) {
  Json array = Json::array();
  for (const Row& row : table.rows) {
    Json& object = array.emplace_back();
    for (size_t i = 0; i < row.size(); ++i) object[table.columns[i]] = cell_json(row[i]);
  }
  return array;
}

}  // namespace caprock::tools
