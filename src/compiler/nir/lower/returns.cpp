#include <vector>

#include "compiler/nir/builder.h"
#include "compiler/nir/lower/forward_jumps.h"
#include "compiler/nir/lower/lower.h"

namespace caprock::nir {
namespace {

// Phis name their predecessors, which are about to change.
void replace_phis_by_variables(Function& function) {
  for (Block& block : function.blocks()) {
    for (Phi& phi : block.phis()) {
      Variable* variable = add_variable_for(phi, "phi");
      for (const Src& src : phi.srcs())
        Builder(Cursor::before_jump(*src.pred)).store_var(variable, src.def);
      phi.replace_with(Builder(Cursor::after_phis(block)).load_var(variable));
    }
  }
}

bool lower_function_returns(Function& function) {
  const bool halts_like_return = function.shader->functions.size() == 1;
  std::vector<Jump*> returns;
  for (Block& block : function.blocks()) {
    Jump* jump = block.jump();
    if (jump &&
        (jump->jump == JumpKind::return_ || (jump->jump == JumpKind::halt && halts_like_return)))
      returns.push_back(jump);
  }
  if (returns.empty()) return false;
  replace_phis_by_variables(function);
  lower_forward_jumps(*function.start_block(), returns);
  repair_ssa(function);
  return true;
}

}  // namespace

bool lower_returns(Shader& shader) {
  bool progress = false;
  for (Function* function : shader.functions) progress |= lower_function_returns(*function);
  return progress;
}

}  // namespace caprock::nir
