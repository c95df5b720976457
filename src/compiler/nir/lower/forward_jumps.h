#pragma once

#include <span>

#include "compiler/nir/nir.h"

namespace caprock::nir {

// Gives `jumps` the meaning "go to the end of the list that holds `first`", and expresses that with
// ifs and breaks alone: what follows a jump moves into the other branch where it can, and is
// guarded by a flag variable where it cannot. Returns, continues and breaks from a switch are all
// of this kind. The jumps lie in or after `first`, where there are no phis. Values may no longer
// dominate their uses afterwards; see repair_ssa.
void lower_forward_jumps(Block& first, std::span<Jump* const> jumps);

// Passes each value that does not dominate a use through a new local variable, or repeats it there
// if it is a deref.
void repair_ssa(Function& function);

// A new local variable that can hold `value`.
Variable* add_variable_for(Instr& value, std::string_view name);

}  // namespace caprock::nir
