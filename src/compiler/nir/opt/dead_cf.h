#pragma once

#include "compiler/nir/nir.h"

namespace caprock::nir {

// Replaces an if by one of its branches. Going through several in source order takes linear time.
void replace_with_branch(If& branch, bool take_then);

// Empties what follows an endless loop, or an if whose branches both jump.
bool remove_unreachable_code(Function& function);

}  // namespace caprock::nir
