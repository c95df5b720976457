#pragma once

// G4 as text; docs/visa.md has the syntax.

#include <memory>
#include <string>
#include <string_view>

#include "intel/visa/g4/ir.h"
#include "util/lexer.h"

namespace caprock::visa::g4 {

inline constexpr TextFormat kTextFormat{"visa", 1};

std::string print_kernel(const Kernel& kernel);
std::string to_string(const Kernel& kernel, const Inst& inst);
std::string to_string(const Declare& declare);

// `platform` stands unless the text names its own.
std::unique_ptr<Kernel> parse_kernel(std::string_view text, const Platform& platform);

}  // namespace caprock::visa::g4
