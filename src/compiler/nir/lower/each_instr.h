#pragma once

#include <vector>

#include "compiler/nir/nir.h"

namespace caprock::nir {

// Calls `visit` on each instruction of kind T, and returns whether any call returned true. It may
// remove that instruction or earlier ones, and insert code, though no control flow, before it.
template <class T, class Visit>
bool rewrite_each(Shader& shader, Visit visit) {
  bool progress = false;
  for (Function* function : shader.functions)
    for (Block& block : function->blocks())
      for (Instr& instr : block.instrs)
        if (T* wanted = instr.as<T>()) progress |= visit(*wanted);
  return progress;
}

// In source order.
template <class T, class Keep>
std::vector<T*> collect_each(Shader& shader, Keep keep) {
  std::vector<T*> kept;
  rewrite_each<T>(shader, [&](T& instr) {
    if (keep(instr)) kept.push_back(&instr);
    return false;
  });
  return kept;
}

}  // namespace caprock::nir
