// An invariant output must come out the same in every shader that computes it the same way, so
// nothing that it depends on may be rewritten inexactly.

#include <algorithm>
#include <vector>

#include "compiler/nir/lower/each_instr.h"
#include "compiler/nir/lower/layout.h"
#include "compiler/nir/lower/lower.h"
#include "util/bit_set.h"

namespace caprock::nir {
namespace {

bool make_exact(Alu& alu) { return !std::exchange(alu.exact, true); }

bool stores_invariant(const Intrinsic& store) {
  if (store.op != IntrinsicOp::store_deref) return false;
  const Variable* variable = root_variable(deref_source(store));
  return variable && variable->invariant;
}

// Through these a value depends on branches and stores, which may be anywhere.
bool hides_dependences(const Instr& instr) {
  const Deref* deref = instr.as<Deref>();
  return instr.kind == InstrKind::phi || (deref && has_any(deref->mode, kTemporaryModes));
}

}  // namespace

bool propagate_invariant(Shader& shader) {
  if (std::ranges::none_of(shader.variables, &Variable::invariant)) return false;
  if (shader.functions.size() > 1) return rewrite_each<Alu>(shader, make_exact);

  std::vector<Instr*> pending;
  for (Intrinsic* store : collect_each<Intrinsic>(shader, stores_invariant))
    pending.push_back(store);
  BitSet seen(shader.entry->num_defs);
  bool progress = false;
  while (!pending.empty()) {
    Instr& instr = *pending.back();
    pending.pop_back();
    if (hides_dependences(instr)) return rewrite_each<Alu>(shader, make_exact) || progress;
    if (Alu* alu = instr.as<Alu>()) progress |= make_exact(*alu);
    for (const Src& src : instr.srcs())
      if (seen.insert(src.def->index)) pending.push_back(&src.def->parent());
  }
  return progress;
}

}  // namespace caprock::nir
