#include "compiler/nir/instr.h"

#include <algorithm>
#include <cstring>

#include "compiler/nir/nir.h"

namespace caprock::nir {
namespace {

void move_src(Src& to, Src& from) {
  to.user = from.user;
  std::memcpy(&to.swizzle, &from.swizzle, sizeof(Swizzle));
  to.set(from.def);
  from.set(nullptr);
}

void grow_srcs(Arena& arena, Instr& instr, uint32_t capacity) {
  const std::span<Src> grown = arena.make_array<Src>(capacity);
  for (Src& src : grown) src.user = reinterpret_cast<uintptr_t>(&instr);
  for (uint32_t i = 0; i < instr.num_srcs; ++i) move_src(grown[i], instr.src[i]);
  instr.src = grown.data();
}

void erase_src(Instr& instr, Src& removed) {
  removed.set(nullptr);
  Src& last = instr.src[--instr.num_srcs];
  if (&last != &removed) move_src(removed, last);
}

}  // namespace

Block* Src::use_block() const {
  if (is_if()) return parent_if()->block_before();
  return parent_instr()->kind == InstrKind::phi ? pred : parent_instr()->block;
}

void Def::replace_uses(Def* value) {
  if (value == this) return;
  while (first_use) first_use->set(value);
}

void Instr::remove() {
  for (Src& source : srcs()) source.set(nullptr);
  if (kind == InstrKind::jump) block->function->invalidate(Metadata::all);
  block->instrs.remove(this);
  block = nullptr;
}

Src* Phi::src_from(const Block* pred) const {
  for (Src& source : srcs())
    if (source.pred == pred) return &source;
  return nullptr;
}

void Phi::add_src(Arena& arena, Block* pred, Def* value) {
  if (num_srcs >= capacity) {
    capacity = std::max(2U, num_srcs * 2);
    grow_srcs(arena, *this, capacity);
  }
  Src& added = src[num_srcs++];
  added.pred = pred;
  added.set(value);
}

void Phi::remove_src(Src& removed) { erase_src(*this, removed); }

Def* Tex::find_src(TexSrc which) const {
  for (const Src& source : srcs())
    if (source.tex_src == which) return source.def;
  return nullptr;
}

void Tex::set_src(Arena& arena, TexSrc which, Def* value) {
  for (Src& source : srcs()) {
    if (source.tex_src != which) continue;
    return value ? source.set(value) : erase_src(*this, source);
  }
  if (!value) return;
  grow_srcs(arena, *this, num_srcs + 1);
  Src& added = src[num_srcs++];
  added.tex_src = which;
  added.set(value);
}

Variable* root_variable(const Deref& deref) {
  const Deref* link = &deref;
  while (link && link->deref_kind != DerefKind::var && link->deref_kind != DerefKind::cast)
    link = link->parent_deref();
  return link ? link->var : nullptr;
}

Scalar chase_movs(Scalar scalar) {
  while (const auto* alu = scalar.def->as<Alu>()) {
    if (alu->op == Op::mov)
      scalar = alu->src[0].scalar(scalar.comp);
    else if (is_vec(alu->op))
      scalar = alu->src[scalar.comp].scalar();
    else
      break;
  }
  return scalar;
}

}  // namespace caprock::nir
