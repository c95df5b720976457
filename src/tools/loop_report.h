#pragma once

#include <string>
#include <string_view>

#include "tools/json.h"
#include "tools/shader_input.h"

namespace caprock::tools {

// A row for each loop before unrolling, as `caprock loops --json` prints them. With a target, each
// also says what that target does with it.
Json describe_loops(const ShaderInput& input, const InputFile& file, const Target* target);

// One of those rows in words: how often it runs, and all of it.
std::string trips_text(const Json& row);
std::string loop_text(const Json& row, std::string_view file);

}  // namespace caprock::tools
