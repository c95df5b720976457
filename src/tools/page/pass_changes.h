#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/program/compile_context.h"

namespace caprock::tools {

struct TracedPass {
  std::string name;
  bool progress = false;
  std::string ir;  // Afterwards, if it made progress.
};

// Makes the compile append each pass that it runs to `passes`.
void record_passes(CompileContext& context, std::vector<TracedPass>& passes);

// What one pass did to its IR's text.
struct PassChange {
  std::string_view name;
  bool progress = false;
  bool starts_ir = false;  // It made a new IR, which `rows` shows whole.
  uint32_t lines = 0;      // Afterwards.
  uint32_t added = 0;
  uint32_t removed = 0;
  // As in a unified diff: each starts with a space, `-` or `+`, and `@` stands for a gap.
  std::vector<std::string> rows;
  uint32_t rows_left_out = 0;
};

std::vector<PassChange> describe_passes(std::span<const TracedPass> passes);

}  // namespace caprock::tools
