#include "tools/statistics_file.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <vector>

#include "util/diagnostic.h"

namespace caprock::tools {
namespace {

using Cells = std::vector<std::string>;

class CsvReader {
 public:
  CsvReader(std::string_view text, char separator) : rest_(text), separator_(separator) {}

  bool at_end() const { return rest_.empty(); }

  Cells next_row() {
    row_line_ = line_;
    Cells cells;
    do {
      cells.push_back(next_cell());
    } while (accept(separator_));
    accept('\r');
    accept('\n');
    ++line_;
    return cells;
  }

  [[noreturn]] void fail(std::string message) const {
    throw Error(Status::bad_input, std::move(message), {"", row_line_});
  }

 private:
  bool accept(char c) {
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::string next_cell() {
    std::string cell;
    while (accept(' ')) {
    }
    for (bool quoted = accept('"'); quoted; quoted = accept('"')) {
      const size_t end = rest_.find('"');
      if (end == std::string_view::npos) fail("a quoted cell never ends");
      line_ += std::ranges::count(rest_.substr(0, end), '\n');
      cell += rest_.substr(0, end + rest_.substr(end).starts_with("\"\""));
      rest_.remove_prefix(end + 1);
    }
    const std::string_view plain =
        rest_.substr(0, rest_.find_first_of(std::string{separator_, '\r', '\n'}));
    rest_.remove_prefix(plain.size());
    return cell.append(plain.substr(0, plain.find_last_not_of(' ') + 1));
  }

  std::string_view rest_;
  char separator_;
  uint32_t line_ = 1;
  uint32_t row_line_ = 1;
};

std::string lower_case(std::string text) {
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

// A spreadsheet's user may have made `Compile us` of `compile_us`.
std::string column_name(std::string text) {
  std::ranges::replace(text, ' ', '_');
  return lower_case(std::move(text));
}

bool is_status(std::string_view text) {
  constexpr std::string_view kStatuses[] = {"ok", "unsupported", "invalid", "failed", "crashed"};
  return std::ranges::count(kStatuses, text) > 0;
}

size_t column_of(const Cells& header, std::string_view name) {
  return std::ranges::find(header, name) - header.begin();
}

// Reads up to the header, which may have titles above it. Empty if there is none.
Cells find_header(CsvReader& reader) {
  constexpr int kMaxTitleRows = 20;
  for (int row = 0; row < kMaxTitleRows && !reader.at_end(); ++row) {
    Cells cells = reader.next_row();
    std::ranges::transform(cells, cells.begin(), column_name);
    const auto has = [&cells](std::string_view name) {
      return column_of(cells, name) < cells.size();
    };
    if (has("shader") && has("target") && has("status")) return cells;
  }
  return {};
}

// Every figure is a whole number, so `1.234` can only be a thousand in some locale's spelling.
double parse_figure(const CsvReader& reader, std::string_view column, std::string_view cell) {
  double value = -1;
  const char* end = std::from_chars(cell.begin(), cell.end(), value).ptr;
  const size_t point = cell.find('.');
  const bool may_be_grouped = point != std::string_view::npos && cell.size() - point == 4;
  if (end != cell.end() || !(value >= 0 && value < 0x1p63) || value != std::floor(value) ||
      may_be_grouped)
    reader.fail(
        fmt::format("'{}' under {} is not a whole number without separators", cell, column));
  return value;
}

StatisticsFile read_rows(CsvReader& reader, const Cells& header) {
  StatisticsFile file;
  while (!reader.at_end()) {
    const Cells cells = reader.next_row();
    // Joined files repeat their header.
    if (std::ranges::equal(cells, header, {}, column_name)) continue;
    const auto cell = [&](std::string_view name) {
      const size_t column = column_of(header, name);
      return column < std::min(header.size(), cells.size()) ? cells[column] : "";
    };
    ShaderStatistics row{lower_case(cell("status"))};
    // An empty row, or one of totals or notes.
    if (cell("target").empty() && row.status.empty()) continue;
    if (cell("shader").empty() || cell("target").empty() || row.status.empty())
      reader.fail("this row lacks its shader, target or status");
    if (!is_status(row.status))
      reader.fail(fmt::format("the status is ok, unsupported, invalid or failed, not '{}'",
                              cell("status")));
    if (cells.size() < header.size() && row.status == "ok")
      reader.fail(
          fmt::format("this row has {} cells, and the header {}", cells.size(), header.size()));
    for (const char* column : kFigureColumns)
      if (!cell(column).empty()) row.figures[column] = parse_figure(reader, column, cell(column));

    std::string shader = cell("shader");
    // The quote keeps a spreadsheet from running the name as a formula, and it may drop it.
    if (shader.starts_with('\'') && shader.find_first_of("=+-@\t\r") == 1) shader.erase(0, 1);
    if (!file[lower_case(cell("target"))].emplace(shader, std::move(row)).second)
      reader.fail(fmt::format("{} for {} is listed twice", shader, cell("target")));
  }
  return file;
}

}  // namespace

StatisticsFile read_statistics(const InputFile& file) {
  const std::string bytes = file.read();
  std::string_view text = bytes;
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
    fail_bad_input("the text is UTF-16; save it as UTF-8");
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  for (const char separator : {',', ';', '\t'}) {
    CsvReader reader(text, separator);
    if (const Cells header = find_header(reader); !header.empty()) return read_rows(reader, header);
  }
  fail_bad_input(
      "expected the columns shader, target and status, as 'compile --stats csv' writes them");
}

}  // namespace caprock::tools
