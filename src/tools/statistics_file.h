#pragma once

#include <map>
#include <string>

#include "tools/input_file.h"

namespace caprock::tools {

// A row of `compile --stats csv`, or of Mesa's statistics.
struct ShaderStatistics {
  std::string status;
  std::map<std::string, double> figures;  // By column; empty cells are left out.
};

// By target, then shader.
using StatisticsFile = std::map<std::string, std::map<std::string, ShaderStatistics>>;

// Also takes the file as a spreadsheet saves it. Columns that are not ours are passed over.
StatisticsFile read_statistics(const InputFile& file);

// The columns that hold figures, in order.
inline constexpr const char* kFigureColumns[] = {"simd",       "instructions",  "registers",
                                                 "spills",     "loops",         "cycles",
                                                 "compile_us", "scratch_bytes", "pressure_spills"};

}  // namespace caprock::tools
