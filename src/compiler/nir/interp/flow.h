#pragma once

#include <optional>
#include <vector>

#include "compiler/nir/nir.h"
#include "util/bit_set.h"

// What can be told about a shader's control flow without running it.
namespace caprock::nir::interp {

struct CalledFunction {
  Function* function;
  // By Block::index: those that some input might reach. A branch on a constant, such as a
  // specialisation constant, goes one way only.
  BitSet live_blocks;
};

// The entry point and all that it calls, callees first.
std::vector<CalledFunction> called_functions(Function& entry);

// If all that an if can change is its phis and some private variables, those variables.
std::optional<std::vector<const Variable*>> confined_effects(If& branch);

}  // namespace caprock::nir::interp
