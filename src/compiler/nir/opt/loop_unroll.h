#pragma once

#include <vector>

#include "compiler/nir/compiler_options.h"
#include "compiler/nir/nir.h"
#include "compiler/program/compile_context.h"

namespace caprock::nir {

// Replaces loops by copies of their bodies, and dissolves those that cannot repeat. A loop around
// one that changed waits for the next call, when its body has been simplified. `log`, if given,
// receives what was decided about each loop that did not wait.
bool unroll_loops(Function& function, const CompilerOptions& options,
                  std::vector<LoopDecision>* log = nullptr);

// Adds a remark for each loop that is left in the function, with the last reason that was logged.
void remark_on_loops(const Function& function, CompileContext& context);

}  // namespace caprock::nir
