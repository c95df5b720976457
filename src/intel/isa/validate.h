#pragma once

// The eu.* rules, on machine code from any compiler. They are in every build.

#include <cstdint>
#include <span>

#include "intel/dev/device_info.h"
#include "util/diagnostic.h"

namespace caprock::intel {

std::span<const Rule> code_rules();

// Bytes that do not decode are bad input, not a finding.
Findings validate_code(const DeviceInfo& device, std::span<const uint8_t> code);

}  // namespace caprock::intel
