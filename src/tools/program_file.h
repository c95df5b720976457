#pragma once

#include <string>
#include <string_view>

#include "compiler/backend/target.h"

// Machine code on disk: raw bytes, with the launch state in a JSON file beside them.
namespace caprock::tools {

// `a.json` for `a.bin`, as in Mesa's dumps; any other name gains `.json`.
std::string launch_state_path(const std::string& code_path);

// Writes both files or neither. A stream gets only the bytes.
void write_program(const std::string& path, const Target& target, const Program& program);

// `code` is what `path` holds.
Program read_program(const std::string& path, std::string_view code, const Target& target);

}  // namespace caprock::tools
