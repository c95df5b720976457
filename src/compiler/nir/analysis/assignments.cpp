#include "compiler/nir/analysis/assignments.h"

namespace caprock::nir {
namespace {

const Variable* assigned_variable(const Instr& instr) {
  const auto* store = instr.as<Intrinsic>();
  if (!store || (store->op != IntrinsicOp::store_deref && store->op != IntrinsicOp::copy_deref))
    return nullptr;
  const Deref* deref = store->src[0].def->as<Deref>();
  return deref ? root_variable(*deref) : nullptr;
}

}  // namespace

std::vector<Assignment> find_assignments(const Shader& shader) {
  std::vector<Assignment> assignments;
  for (const Function* function : shader.functions) {
    for (const Block& block : function->blocks()) {
      for (const Instr& instr : block.instrs) {
        const Variable* variable = instr.line ? assigned_variable(instr) : nullptr;
        // glslang calls each copy of an argument "param".
        if (variable && !variable->name.empty() && variable->name != "param")
          assignments.push_back({instr.line, std::string(variable->name)});
      }
    }
  }
  return assignments;
}

}  // namespace caprock::nir
