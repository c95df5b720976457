// Hardware takes one descriptor for all lanes. Where lanes may name different ones, a loop serves
// the first remaining lane, and all that agree with it, on each trip.

#include <vector>

#include "compiler/nir/analysis/divergence.h"
#include "compiler/nir/builder.h"
#include "compiler/nir/lower/lower.h"
#include "util/small_vector.h"

namespace caprock::nir {
namespace {

using Slots = InlineVector<Src*, 2>;

// Clears the mark, and returns the sources that it was about.
Slots take_non_uniform_slots(Instr& instr) {
  Slots slots;
  if (Tex* tex = instr.as<Tex>(); tex && tex->non_uniform) {
    tex->non_uniform = false;
    for (Src& src : tex->srcs())
      if (src.tex_src == TexSrc::texture_offset || src.tex_src == TexSrc::sampler_offset)
        slots.push_back(&src);
  } else if (Intrinsic* access = instr.as<Intrinsic>()) {
    if (!access->has(Index::access) || !has_any(access->access(), Access::non_uniform) ||
        access->src[0].def->kind == InstrKind::deref)
      return slots;
    access->set_access(access->access() & ~Access::non_uniform);
    slots.push_back(&access->src[access->op == IntrinsicOp::store_ssbo ? 1 : 0]);
  }
  return slots;
}

void serve_in_turn(Instr& instr, const Slots& slots) {
  Builder b(instr);
  Loop* loop = b.push_loop();
  loop->control = LoopControl::dont_unroll;
  Def* agrees = nullptr;
  for (Src* slot : slots) {
    Def* first = b.intrinsic(IntrinsicOp::read_first_invocation, {slot->def}, 1, 32);
    Def* same = b.ieq(first, slot->def);
    agrees = agrees ? b.iand(agrees, same) : same;
    slot->set(first);
  }
  b.push_if(agrees);
  move_instr(b.cursor, &instr);
  b.jump(JumpKind::break_);
}

}  // namespace

bool lower_non_uniform_access(Shader& shader) {
  std::vector<std::pair<Instr*, Slots>> marked;
  for (Block& block : shader.entry->blocks())
    for (Instr& instr : block.instrs)
      if (const Slots slots = take_non_uniform_slots(instr); !slots.empty())
        marked.emplace_back(&instr, slots);
  if (marked.empty()) return false;

  analyze_divergence(*shader.entry);
  for (auto access = marked.rbegin(); access != marked.rend(); ++access) {
    Slots divergent;
    for (Src* slot : access->second)
      if (slot->def->divergent) divergent.push_back(slot);
    if (!divergent.empty()) serve_in_turn(*access->first, divergent);
  }
  return true;
}

}  // namespace caprock::nir
