#include "compiler/nir/opt/value_table.h"

#include <algorithm>
#include <bit>
#include <tuple>
#include <utility>

#include "compiler/nir/opt/effects.h"

namespace caprock::nir {
namespace {

constexpr unsigned kMaxHoistSteps = 8;

uint64_t hash_of(const Instr& instr) {
  uint64_t hash = static_cast<uint64_t>(instr.kind);
  if (instr.kind == InstrKind::phi) {
    hash += instr.block->index;
    for (const Src& src : instr.srcs())
      hash += ValueTable::mix(ValueTable::mix(0, src.pred->index), src.def->index) >> 8;
    return hash;
  }
  for (const Src& src : instr.srcs()) hash = ValueTable::mix(hash, src.def->index);
  if (const auto* intrinsic = instr.as<Intrinsic>()) {
    hash = ValueTable::mix(hash, static_cast<uint64_t>(intrinsic->op));
    for (unsigned i = 0; i < intrinsic->info().num_indices; ++i)
      hash = ValueTable::mix(hash, intrinsic->const_index[i]);
  } else if (const auto* constant = instr.as<LoadConst>()) {
    for (unsigned i = 0; i < instr.num_components; ++i)
      hash = ValueTable::mix(hash, std::rotl(constant->value[i], 32) ^ constant->value[i] * 3);
  } else if (const auto* deref = instr.as<Deref>()) {
    hash = ValueTable::mix(hash, deref->var ? deref->var->index : deref->field);
  } else if (const auto* tex = instr.as<Tex>()) {
    hash = ValueTable::mix(hash, tex->texture_index);
  }
  return hash;
}

auto fields_of(const Tex& tex) {
  return std::tie(tex.op, tex.dim, tex.dest_type, tex.is_array, tex.is_shadow, tex.non_uniform,
                  tex.component, tex.texture_index, tex.sampler_index);
}

auto fields_of(const Deref& deref) {
  return std::tie(deref.deref_kind, deref.mode, deref.field, deref.ptr_stride, deref.align_mul,
                  deref.type, deref.var);
}

bool same_phi(const Phi& a, const Phi& b) {
  if (a.block != b.block) return false;
  for (uint32_t i = 0; i < a.num_srcs; ++i) {
    const Src* other = b.src[i].pred == a.src[i].pred ? &b.src[i] : b.src_from(a.src[i].pred);
    if (!other || other->def != a.src[i].def) return false;
  }
  return true;
}

bool same_value(const Instr& a, const Instr& b) {
  if (a.kind != b.kind || a.num_components != b.num_components || a.bit_size != b.bit_size ||
      a.num_srcs != b.num_srcs)
    return false;
  if (a.kind == InstrKind::phi) return same_phi(*a.as<Phi>(), *b.as<Phi>());
  for (uint32_t i = 0; i < a.num_srcs; ++i) {
    if (a.src[i].def != b.src[i].def) return false;
    if (a.kind == InstrKind::tex && a.src[i].tex_src != b.src[i].tex_src) return false;
  }
  switch (a.kind) {
    case InstrKind::intrinsic:
      return a.as<Intrinsic>()->op == b.as<Intrinsic>()->op &&
             a.as<Intrinsic>()->const_index == b.as<Intrinsic>()->const_index;
    case InstrKind::load_const:
      return std::equal(a.as<LoadConst>()->value, a.as<LoadConst>()->value + a.num_components,
                        b.as<LoadConst>()->value);
    case InstrKind::tex: return fields_of(*a.as<Tex>()) == fields_of(*b.as<Tex>());
    case InstrKind::deref: return fields_of(*a.as<Deref>()) == fields_of(*b.as<Deref>());
    default: return a.kind == InstrKind::undef;
  }
}

}  // namespace

ValueTable::ValueTable(size_t expected)
    : entries_(std::bit_ceil(std::max<size_t>(2 * expected, 64))) {}

void ValueTable::grow() {
  const std::vector<Entry> old = std::exchange(entries_, std::vector<Entry>(entries_.size() * 4));
  const size_t mask = entries_.size() - 1;
  used_ = 0;
  for (const Entry& entry : old) {
    if (!entry.instr || !entry.instr->block) continue;
    size_t at = entry.hash & mask;
    while (entries_[at].instr) at = (at + 1) & mask;
    entries_[at] = entry;
    ++used_;
  }
}

bool ValueTable::hoist_for(Instr& known, const Block& block) {
  if (!can_speculate(known) || !known.block->is_reachable()) return false;
  Block* above = known.block;
  for (unsigned step = 0; step < kMaxHoistSteps && !above->dominates(block); ++step)
    above = above->imm_dom;
  if (!above->dominates(block) || above->loop_depth != known.block->loop_depth) return false;
  // Past the end of the if, sharing would only lengthen a live range.
  if (issue_cost(known) && (!above->next || block.index >= above->next->block_after()->index))
    return false;
  // An operand may come from a branch that is always taken, and not yet merged into its block.
  for (const Src& src : known.srcs())
    if (!src.def->parent().block->dominates(*above)) return false;
  move_instr(Cursor::before_jump(*above), &known);
  return true;
}

Instr* ValueTable::number(Instr& instr) {
  Instr*& known =
      find(hash_of(instr), [&](const Instr& other) { return same_value(instr, other); });
  if (!known || !reaches(*known, *instr.block)) known = &instr;
  return known;
}

}  // namespace caprock::nir
