#pragma once

#include <vector>

#include "nouveau/codegen/ir/ir.h"

namespace caprock::nouveau {

struct MachineCode {
  std::vector<Inst> code;
  std::vector<Instruction*> origins;  // One for each.
};

// Takes an allocated function that keeps nv.operand. Stalls and barriers are the function's.
MachineCode emit(Chip chip, const Function& function);

// Sets stalls and barriers in both. Returns an estimate of the cycles that one warp takes to run
// each instruction once.
uint64_t set_dependencies(Chip chip, Function& function, MachineCode& machine);

}  // namespace caprock::nouveau
