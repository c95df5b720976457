#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "nouveau/codegen/ir/ir.h"

namespace caprock::nouveau {

// Reads what `print` writes, without colours. Text written by hand may leave out the function's
// line, line numbers and sizes, and all but `BB:<n>` of a block's lines, which are then derived.
// Registers without annotations each stand for the value last written to them.
std::vector<std::unique_ptr<Function>> parse_functions(std::string_view text);

}  // namespace caprock::nouveau
