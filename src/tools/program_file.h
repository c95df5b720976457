#pragma once

#include <string>
#include <string_view>

#include "compiler/backend/target.h"

// Machine code on disk: raw bytes, with the launch state in a JSON file beside them.
namespace caprock::tools {

// `a.json` for `a.bin`, as in Mesa's dumps; any other name gains `.json`.
std::string launch_state_path(const std::string& code_path);

// `a.json` for `a.asm`, whatever its extension.
std::string listing_launch_state_path(const std::string& listing_path);

// Writes both files or neither. A stream gets only the bytes.
void write_program(const std::string& path, const Target& target, const Program& program);
void write_listing(const std::string& path, std::string_view listing, const Target& target,
                   const Program& program);

// `contents` is what `path` holds: machine code, or a listing.
Program read_program(const std::string& path, std::string_view contents, const Target& target);

}  // namespace caprock::tools
