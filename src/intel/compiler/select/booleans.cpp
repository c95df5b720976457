// Comparisons, and the flag registers that they leave their results in.
#include <algorithm>
#include <utility>

#include "intel/compiler/select/selection.h"

namespace caprock::brw {
namespace {

using nir::Op;

// Bounds the recursion through a tree of lazy booleans.
constexpr uint8_t kMaxLazyDepth = 8;

CondMod condition_of(Op op) {
  switch (op) {
    case Op::ieq:
    case Op::feq: return CondMod::z;
    case Op::ine:
    case Op::fneu: return CondMod::nz;
    case Op::ilt:
    case Op::ult:
    case Op::flt: return CondMod::l;
    case Op::ige:
    case Op::uge:
    case Op::fge: return CondMod::ge;
    default: return CondMod::none;
  }
}

CondMod swapped(CondMod condition) {
  constexpr CondMod kSwapped[] = {CondMod::none, CondMod::z, CondMod::nz, CondMod::l,
                                  CondMod::le,   CondMod::g, CondMod::ge};
  return kSwapped[static_cast<int>(condition)];
}

CondMod opposite(CondMod condition) {
  constexpr CondMod kOpposite[] = {CondMod::none, CondMod::nz, CondMod::z, CondMod::le,
                                   CondMod::l,    CondMod::ge, CondMod::g};
  return kOpposite[static_cast<int>(condition)];
}

bool is_lazy_candidate(const nir::Alu& alu) {
  return alu.bit_size == 1 &&
         (is_comparison(alu.op) || alu.op == Op::inot || alu.op == Op::iand || alu.op == Op::ior);
}

bool is_condition_use(const nir::Src& use) {
  if (use.is_if()) return true;
  const nir::Instr& user = *use.parent_instr();
  if (const auto* alu = user.as<nir::Alu>()) return alu->op == Op::bcsel && &use == alu->src;
  const auto* intrinsic = user.as<nir::Intrinsic>();
  return intrinsic && (intrinsic->op == nir::IntrinsicOp::terminate_if ||
                       intrinsic->op == nir::IntrinsicOp::demote_if);
}

// Computing it later keeps its sources alive; a constant costs nothing to keep.
bool may_move_to(const nir::Alu& alu, const nir::Block& block) {
  if (alu.block == &block) return true;
  const bool keeps_one =
      alu.op == Op::inot ||
      (is_comparison(alu.op) && (alu.src[0].def->kind == nir::InstrKind::load_const ||
                                 alu.src[1].def->kind == nir::InstrKind::load_const));
  return keeps_one &&
         (!alu.block->loop_depth || alu.block->enclosing_loop() == block.enclosing_loop());
}

}  // namespace

bool is_comparison(Op op) { return condition_of(op) != CondMod::none; }

CondMod comparison_condition(Op op, bool operands_swapped) {
  return operands_swapped ? swapped(condition_of(op)) : condition_of(op);
}

struct Selection::Comparison {
  Reg a;
  Reg b;
  CondMod condition;
};

void Selection::find_lazy_booleans() {
  const auto depth_of = [&](const nir::Alu& alu) -> uint8_t {
    if (alu.op != Op::inot && !is_comparison(alu.op) && !alu.has_one_use()) return 0;
    uint8_t depth = 1;
    for (const nir::Src& use : alu.uses()) {
      if (!may_move_to(alu, *use.use_block())) return 0;
      if (is_condition_use(use)) continue;
      const nir::Instr& user = *use.parent_instr();
      if (!is_lazy(user) || is_comparison(user.as<nir::Alu>()->op)) return 0;
      depth = std::max<uint8_t>(depth, defs_[user.index].lazy_depth + 1);
    }
    return depth <= kMaxLazyDepth ? depth : 0;
  };
  for (const nir::Block& block : nir.entry->blocks_reversed())
    for (const nir::Instr& instr : block.instrs.reversed())
      if (const auto* alu = instr.as<nir::Alu>(); alu && is_lazy_candidate(*alu))
        defs_[alu->index].lazy_depth = depth_of(*alu);
}

// Takes an empty flag, or else the one that has gone unused longest.
uint8_t Selection::scratch_flag() {
  const unsigned step = shader.dispatch_width == 32 ? 2 : 1;
  const auto rank = [&](unsigned f) {
    return std::pair(flags_[f].holds != nullptr, flags_[f].last_use);
  };
  uint8_t best = 0;
  for (unsigned flag = step; flag < 2U * device().flag_registers; flag += step)
    if ((flag != kDeadPixelFlag || !survey.tracks_dead_pixels) && rank(flag) < rank(best))
      best = flag;
  flags_[best] = {.last_use = static_cast<uint32_t>(shader.insts.size() + 1)};
  return best;
}

void Selection::forget_flags() {
  for (FlagState& flag : flags_) flag.holds = nullptr;
}

Condition Selection::remember(const nir::Def& def, Condition condition) {
  flags_[condition.flag] = {&def, condition.inverse, static_cast<uint32_t>(scopes_.size()),
                            static_cast<uint32_t>(shader.insts.size() + 1)};
  return condition;
}

Selection::Comparison Selection::comparison_of(const nir::Alu& alu) {
  const Type type = type_of(alu.info().input_types[0].base, alu.src[0].def->bit_size);
  Comparison result{compared(alu.src[0].scalar(), type), compared(alu.src[1].scalar(), type),
                    condition_of(alu.op)};
  if (result.a.is_imm()) result = {in_register(result.b), result.a, swapped(result.condition)};
  return result;
}

// Lets the instruction that made `def` set a flag by comparing its result with zero.
std::optional<uint8_t> Selection::fold_condition(const nir::Def& def, CondMod condition,
                                                 Type type) {
  const auto [inst, ip] = producer(def);
  if (!inst || ip < block_start_ || inst->no_mask || inst->saturate ||
      inst->cond_mod != CondMod::none || inst->predicate != Predicate::none ||
      type_bytes(inst->dst.type) != 4 || is_float(inst->dst.type) != is_float(type))
    return std::nullopt;
  const Opcode op = inst->opcode;
  // An integer sum is compared before it is cut to 32 bits, so only logic qualifies.
  const bool qualifies =
      is_float(type) ? op == Opcode::add || op == Opcode::mul || op == Opcode::mad
                     : is_logic(op) && (condition == CondMod::z || condition == CondMod::nz);
  if (!qualifies) return std::nullopt;

  const auto saved = flags_;
  const uint8_t flag = scratch_flag();
  if (saved[flag].last_use > ip) {
    flags_ = saved;
    return std::nullopt;
  }
  inst->cond_mod = condition;
  inst->flag = flag;
  return flag;
}

Condition Selection::compare_into_flag(const nir::Alu& alu) {
  const auto [a, b, condition] = comparison_of(alu);
  if (b.is_imm() && b.nr == 0 && !a.has_modifier()) {
    const bool zero_first = alu.src[0].def->kind == nir::InstrKind::load_const;
    if (const auto flag = fold_condition(*alu.src[zero_first].def, condition, a.type))
      return {*flag};
  }
  return {bld.cmp(null_of(Type::ud), a, b, condition, scratch_flag())->flag};
}

// The comparison that gives `boolean` in one instruction, perhaps by toggling `invert`.
const nir::Alu* Selection::direct_comparison(nir::Scalar boolean, bool& invert) const {
  const nir::Alu* alu = boolean.def->as<nir::Alu>();
  if (is_lazy(*boolean.def) && alu->op == Op::inot) {
    invert = !invert;
    alu = alu->src[0].def->as<nir::Alu>();
  }
  if (!alu || !is_lazy(*alu) || !is_comparison(alu->op)) return nullptr;
  // The opposite of an ordered comparison is wrong for NaN.
  return invert && (alu->op == Op::flt || alu->op == Op::fge) ? nullptr : alu;
}

void Selection::update_flag(Condition where, nir::Scalar boolean) {
  bool invert = false;
  Comparison test;
  if (const nir::Alu* alu = direct_comparison(boolean, invert)) {
    test = comparison_of(*alu);
    if (invert) test.condition = opposite(test.condition);
  } else {
    const Reg bits = in_register(logic(boolean));
    test = {without_modifiers(bits), imm_ud(0), bits.negate ? CondMod::z : CondMod::nz};
  }
  predicated(bld.cmp(null_of(Type::ud), test.a, test.b, test.condition, where.flag), where);
}

// A predicated comparison changes only the lanes that the first operand left open.
Condition Selection::combine_into_flag(const nir::Alu& alu) {
  const bool is_and = alu.op == Op::iand;
  for (unsigned second : {1, 0}) {
    bool invert = false;
    if (!direct_comparison(alu.src[second].scalar(), invert)) continue;
    const Condition first = condition(alu.src[1 - second].scalar());
    invert = first.inverse;
    const nir::Alu* compared = direct_comparison(alu.src[second].scalar(), invert);
    if (!compared) continue;
    const Comparison test = comparison_of(*compared);
    const CondMod wanted = invert ? opposite(test.condition) : test.condition;
    predicated(bld.cmp(null_of(Type::ud), test.a, test.b, wanted, first.flag),
               {first.flag, is_and == first.inverse});
    return first;
  }
  const Reg a = in_register(logic(alu.src[0].scalar()));
  const Reg b = logic(alu.src[1].scalar());
  const uint8_t flag = scratch_flag();
  Inst* inst = bld.emit(is_and ? Opcode::and_ : Opcode::or_, null_of(Type::ud), {a, b});
  inst->cond_mod = CondMod::nz;
  inst->flag = flag;
  return {flag};
}

Condition Selection::condition(nir::Scalar boolean) {
  const nir::Def& def = *boolean.def;
  for (uint8_t flag = 0; flag < flags_.size(); ++flag) {
    if (flags_[flag].holds != &def || def.num_components != 1) continue;
    flags_[flag].last_use = shader.insts.size() + 1;
    return {flag, flags_[flag].inverse};
  }
  if (is_lazy(def)) {
    const nir::Alu& alu = *def.as<nir::Alu>();
    if (alu.op == Op::inot) {
      const Condition plain = condition(alu.src[0].scalar());
      return {plain.flag, !plain.inverse};
    }
    return remember(def, is_comparison(alu.op) ? compare_into_flag(alu) : combine_into_flag(alu));
  }
  if (const auto flag = fold_condition(def, CondMod::nz, Type::ud)) return remember(def, {*flag});
  const Reg bits = in_register(dword(boolean));
  return remember(def,
                  {bld.cmp(null_of(Type::ud), bits, imm_ud(0), CondMod::nz, scratch_flag())->flag});
}

Reg Selection::compute_boolean(const nir::Alu& alu) {
  if (alu.op == Op::inot) return bld.alu(Opcode::not_, Type::ud, {dword(alu.src[0].scalar())});
  if (!is_comparison(alu.op)) {
    const Reg a = in_register(logic(alu.src[0].scalar()));
    const Reg b = logic(alu.src[1].scalar());
    return bld.alu(alu.op == Op::iand ? Opcode::and_ : Opcode::or_, Type::ud, {a, b});
  }
  const auto [a, b, condition] = comparison_of(alu);
  // A flag is of use only if it is set in every lane.
  bool for_flag = false;
  for (const nir::Src& use : alu.uses()) for_flag |= is_condition_use(use);
  const Builder builder = for_flag ? bld : builder_for(alu, {a, b});
  const Inst* inst = builder.cmp(builder.vgrf(a.type), a, b, condition, scratch_flag());
  if (for_flag) remember(alu, {inst->flag});
  return subscript(builder.value_of(inst->dst), Type::ud, 0);
}

}  // namespace caprock::brw
