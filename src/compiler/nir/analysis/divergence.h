#pragma once

#include "compiler/nir/nir.h"

namespace caprock::nir {

// Sets Def::divergent and each loop's divergent_break and divergent_continue. A value that is not
// divergent is the same in all active lanes of a subgroup wherever it is used: one that is used
// after a loop which lanes leave at different times counts as divergent inside the loop too.
void analyze_divergence(Function& function);

}  // namespace caprock::nir
