#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "compiler/backend/target.h"

// The environment variables that take shaders out of a running program, and put others in.
namespace caprock::vk {

enum class SpirvDump : uint8_t { all, failed };

void dump_spirv(SpirvDump kind, uint32_t number, std::span<const uint32_t> words);

// Files are named by the SHA-1 of the compiled code. A replacement keeps the launch state, and must
// pass the checks on machine code.
void dump_and_replace_code(const Target& target, std::string_view name, Program& program);

// Whether a variable is set that changes or prints a compile, which a cache would hide.
bool has_debug_variables();

}  // namespace caprock::vk
