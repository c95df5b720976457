#pragma once

#include <cstdint>
#include <optional>

#include "tools/batch.h"
#include "tools/statistics_file.h"

namespace caprock::tools {

struct ComparisonSettings {
  uint32_t listed = 5;              // Shaders of each kind.
  std::optional<double> threshold;  // In percent.
};

// Writes the before and after of each target. Going past the threshold is a finding.
void compare_statistics(StatisticsFile before, StatisticsFile after,
                        const ComparisonSettings& settings, Outcome& outcome);

}  // namespace caprock::tools
