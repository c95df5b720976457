#include "intel/visa/g4/def_use.h"
#include "intel/visa/opt/opt.h"

namespace caprock::visa::g4 {

bool remove_dead_code(Kernel& kernel) {
  bool progress = false;
  for (Block* block : kernel.blocks) {
    for (Inst& inst : block->insts.reversed()) {
      if (!is_dead(inst)) continue;
      remove_with_edges(inst);
      progress = true;
    }
  }
  return progress;
}

}  // namespace caprock::visa::g4
