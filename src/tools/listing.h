#pragma once

// A disassembly, joined with what the compile's trace knows of each instruction.

#include <string>
#include <string_view>
#include <vector>

#include "compiler/program/trace.h"
#include "compiler/spirv/source_lines.h"

namespace caprock::tools {

std::vector<std::string_view> split_lines(std::string_view text);

struct ListingRow {
  std::string_view text;
  const TracedInstruction* instruction = nullptr;  // Null for a label or a comment.
};

std::vector<ListingRow> listing_rows(std::string_view listing, const CompileTrace& trace);

// With a comment wherever the source line changes.
std::string listing_with_source(std::string_view listing, const CompileTrace& trace,
                                const spirv::SourceLines& source, std::string_view main_file);

}  // namespace caprock::tools
