#pragma once

#include <string_view>
#include <vector>

#include "compiler/program/compile_context.h"

namespace caprock::reduce::test {

struct PlantedBug {
  std::string_view target;  // "nir" for none.
  std::string_view pass;
};

// One in a NIR pass, and one in an optional pass of each back end that is built.
std::vector<PlantedBug> planted_bugs();

// A context in which the pass turns each xor into an or. No validator can tell.
CompileContext with_bug_in(std::string_view pass);

}  // namespace caprock::reduce::test
