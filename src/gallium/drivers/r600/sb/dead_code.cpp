#include <vector>

#include "gallium/drivers/r600/sb/passes.h"

namespace caprock::r600::sb {
namespace {

bool must_stay(const Instr& instr) {
  return !is_pure(instr) && (instr.is(AluFamily::pred) || effects_of(instr).writes);
}

// Instr::number marks what is live.
bool sweep(Shader& shader, IntrusiveList<Instr>& list) {
  bool progress = false;
  for (Instr& instr : list) {
    if (!instr.number) {
      list.remove(&instr);
      progress = true;
    } else if (instr.num_dsts > 1) {
      for (ValueId& result : instr.dsts()) {
        if (result == kNoValue || shader.values[result].uses) continue;
        result = kNoValue;
        progress = true;
      }
    }
  }
  return progress;
}

}  // namespace

bool eliminate_dead_code(Shader& shader) {
  for (Value& value : shader.values) value.uses = 0;
  std::vector<Instr*> worklist;
  worklist.reserve(64);
  for (Block* block : shader.blocks) {
    for (Instr& phi : block->phis) phi.number = 0;
    for (Instr& instr : block->instrs)
      if ((instr.number = must_stay(instr))) worklist.push_back(&instr);
  }
  while (!worklist.empty()) {
    const Instr& instr = *worklist.back();
    worklist.pop_back();
    for (const Operand& source : instr.srcs()) {
      if (!source.is_value()) continue;
      Value& value = shader.values[source.id];
      ++value.uses;
      if (!value.def || value.def->number) continue;
      value.def->number = 1;
      worklist.push_back(value.def);
    }
  }
  bool progress = false;
  for (Block* block : shader.blocks) {
    progress |= sweep(shader, block->phis);
    progress |= sweep(shader, block->instrs);
  }
  std::erase_if(shader.inputs, [&](ValueId input) { return !shader.values[input].uses; });
  return progress;
}

void count_uses(Shader& shader) {
  for (Value& value : shader.values) value.uses = 0;
  for (const Block* block : shader.blocks)
    for (const IntrusiveList<Instr>* list : {&block->phis, &block->instrs})
      for (const Instr& instr : *list)
        for (const Operand& source : instr.srcs())
          if (source.is_value()) ++shader.values[source.id].uses;
}

}  // namespace caprock::r600::sb
