#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace caprock::spirv {

// Checks a module, in host byte order, against our limits and Vulkan 1.3's rules for SPIR-V.
void validate_module(std::span<const uint32_t> words);

// Assembles SPIR-V text. Numeric ids keep their numbers. Does not validate.
std::vector<uint32_t> assemble(std::string_view text);

}  // namespace caprock::spirv
