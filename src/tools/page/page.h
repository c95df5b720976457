#pragma once

// The page of `caprock report --html`. This code gathers the data, and page.js draws it.

#include <span>
#include <string>

#include "tools/batch.h"
#include "tools/shader_input.h"

namespace caprock::tools {

// A target that fails is reported to `outcome`, and the page says so in its place.
std::string make_page(const InputFile& file, ShaderInput& input, const CompileArguments& arguments,
                      std::span<const Target* const> targets, Outcome& outcome);

}  // namespace caprock::tools
