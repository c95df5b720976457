#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace caprock::tools {

// Empty, text, a count or a measurement.
using Cell = std::variant<std::monostate, std::string, uint64_t, double>;
using Row = std::vector<Cell>;

struct Table {
  // Aligned for reading, numbers to the right.
  std::string to_text() const;
  std::string to_csv() const;
  // An array of objects, one a row.
  std::string to_json() const;

  std::vector<std::string> columns;
  std::vector<Row> rows;
};

// Control characters as `\xNN`, so that a name from a shader cannot steer the terminal.
std::string printable(std::string_view text, bool keep_lines = false);

}  // namespace caprock::tools
