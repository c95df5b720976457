#pragma once

#include "compiler/nir/clone.h"
#include "compiler/nir/nir.h"

// Both take loops without a continue, a return or a block that nothing reaches.
namespace caprock::nir {

// Makes the phis after the loop the only way out for its values, and removes phis with one source
// inside it. `cloner` has nothing mapped, before and after.
void close_loop(Loop& loop, Cloner& cloner);

// Replaces a closed loop that ends in a break by its body, with the other breaks turned into ifs.
void dissolve_loop(Loop& loop);

}  // namespace caprock::nir
