#include "nouveau/codegen/passes/passes.h"

namespace caprock::nouveau {

// One walk from the end. NIR has already removed values that only feed themselves round a loop.
bool eliminate_dead_code(Function& function, const Settings&) {
  bool progress = false;
  const auto is_unused = [&](ValueId id) {
    return function.values[id].uses == 0 &&
           std::ranges::find(function.outs, id) == function.outs.end();
  };
  for (auto block = function.blocks.rbegin(); block != function.blocks.rend(); ++block) {
    for (Instruction& instruction : (*block)->code.reversed()) {
      if (!std::ranges::all_of(instruction.defs, is_unused) || instruction.info().has_effect)
        continue;
      function.forget_uses(instruction);
      (*block)->code.remove(&instruction);
      progress = true;
    }
  }
  return progress;
}

}  // namespace caprock::nouveau
