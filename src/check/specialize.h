#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "compiler/spirv/to_nir.h"

namespace caprock::check {

// Some shaders do not work with the defaults of their specialisation constants, since every real
// pipeline sets them. These are settings to try instead, for the ids that `given` leaves open.
// In the first, constants that share an id have one value, the largest, and a constant that makes
// the workgroup 1 wide makes it 32. In the second, the other constants that are 1 are also 2. The third is the first, 256 wide.
std::vector<spirv::TranslateOptions> likely_specializations(std::span<const uint32_t> words,
                                                            const spirv::TranslateOptions& given);

}  // namespace caprock::check
