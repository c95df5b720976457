#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace caprock::tools {

struct LineEdit {
  enum class Kind : char { keep = ' ', remove = '-', add = '+' };

  Kind kind;
  uint32_t index;  // Among the old lines for a removal, and otherwise among the new.
};

// Every line of both texts, in reading order. Equal lines have equal numbers. The edits are few,
// though not always the fewest, and take about linear time to find.
std::vector<LineEdit> diff_lines(std::span<const uint32_t> before, std::span<const uint32_t> after);

}  // namespace caprock::tools
