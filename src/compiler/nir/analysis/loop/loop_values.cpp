#include "compiler/nir/analysis/loop/loop_values.h"

#include <algorithm>
#include <utility>

#include "util/bits.h"

namespace caprock::nir::loops {
namespace {

constexpr unsigned kBudget = 48;

bool is_counting_op(Op op) {
  switch (op) {
    case Op::iadd:
    case Op::isub:
    case Op::imul:
    case Op::idiv:
    case Op::udiv:
    case Op::ishl:
    case Op::ishr:
    case Op::ushr:
    case Op::fadd:
    case Op::fsub:
    case Op::fmul:
    case Op::fdiv: return true;
    default: return false;
  }
}

std::optional<Linear> scaled(const Linear& a, uint64_t factor) {
  if (a.base.def && factor != 1) return std::nullopt;
  return Linear{a.base, a.offset * factor, a.stride * factor};
}

std::optional<Linear> sum(const std::optional<Linear>& a, const std::optional<Linear>& b) {
  if (!a || !b || (a->base.def && b->base.def)) return std::nullopt;
  return Linear{a->base.def ? a->base : b->base, a->offset + b->offset, a->stride + b->stride};
}

}  // namespace

Scalar resolve(Scalar value) {
  for (unsigned hops = 0; hops < kBudget; ++hops) {
    value = chase_movs(value);
    const Phi* phi = value.def->as<Phi>();
    // After a loop, the value is that of its last iteration; it must not pass for a counter.
    if (!phi || phi->num_srcs != 1 || !phi->block->prev || !phi->block->prev->as<If>()) break;
    value.def = phi->src[0].def;
  }
  return value;
}

bool LoopValues::is_invariant(Scalar value) const {
  unsigned budget = kBudget;
  return is_invariant(*value.def, budget);
}

bool LoopValues::is_invariant(const Def& def, unsigned& budget) const {
  const Instr& instr = def.parent();
  if (instr.kind == InstrKind::undef) return false;  // Each use may see another value.
  if (!contains(*instr.block) || instr.kind == InstrKind::load_const) return true;
  if (!budget) return false;
  --budget;
  if (const auto* intrinsic = instr.as<Intrinsic>(); intrinsic && !intrinsic->can_reorder()) {
    const Deref* deref =
        intrinsic->op == IntrinsicOp::load_deref ? intrinsic->src[0].def->as<Deref>() : nullptr;
    if (!deref || !has_any(deref->mode, VarMode::ubo | VarMode::push_const | VarMode::shader_in))
      return false;
  } else if (!intrinsic && instr.kind != InstrKind::alu && instr.kind != InstrKind::deref) {
    return false;
  }
  return std::ranges::all_of(instr.srcs(),
                             [&](const Src& src) { return is_invariant(*src.def, budget); });
}

std::optional<Carried> LoopValues::carried(Scalar value) const {
  const Phi* phi = value.def->as<Phi>();
  if (!phi || phi->block != loop_.header() || phi->num_srcs > kBudget) return std::nullopt;
  Carried result;
  for (const Src& src : phi->srcs()) {
    const Scalar incoming = resolve({src.def, value.comp});
    Scalar& slot = contains(*src.pred) ? result.update : result.init;
    if (slot.def && slot != incoming) return std::nullopt;
    slot = incoming;
  }
  if (!result.update.def) result.update = value;
  return result;
}

std::optional<InductionVariable> LoopValues::induction_variable(Scalar phi) const {
  const std::optional<Carried> ends = carried(phi);
  const Alu* alu = ends ? componentwise_alu(ends->update) : nullptr;
  if (!alu || !is_counting_op(alu->op)) return std::nullopt;
  Scalar counter = operand(ends->update, 0);
  Scalar step = operand(ends->update, 1);
  if (counter != phi && alu->info().commutative) std::swap(counter, step);
  if (counter != phi || !is_invariant(step)) return std::nullopt;
  return InductionVariable{phi, ends->init, ends->update, alu->op, step};
}

std::optional<InductionVariable> LoopValues::counter_at(Scalar value) const {
  const Alu* alu = componentwise_alu(value);
  if (!alu) return induction_variable(value);
  for (unsigned i = 0; i < alu->num_srcs; ++i) {
    const std::optional<InductionVariable> counter = induction_variable(operand(value, i));
    if (counter && counter->update == value) return counter;
  }
  return std::nullopt;
}

std::optional<Linear> LoopValues::linear(Scalar value) const {
  Search search{{}, kBudget};
  return linear(resolve(value), search);
}

std::optional<Linear> LoopValues::linear(Scalar value, Search& search) const {
  if (const std::optional<uint64_t> constant = const_value(value)) return Linear{{}, *constant};
  if (value == search.own_phi) return Linear{value};
  std::optional<Linear> form;
  if (search.budget) {
    --search.budget;
    form = value.def->as<Phi>() ? linear_phi(value, search) : linear_alu(value, search);
  }
  if (!form) return is_invariant(value) ? std::optional(Linear{value}) : std::nullopt;
  form->offset &= low_bits(value.def->bit_size);
  form->stride &= low_bits(value.def->bit_size);
  return form;
}

std::optional<Linear> LoopValues::linear_phi(Scalar value, Search& search) const {
  const Phi& phi = *value.def->as<Phi>();
  if (phi.block->prev && phi.block->prev->as<If>() && phi.num_srcs == 2) {
    const std::optional<Linear> first = linear(resolve({phi.src[0].def, value.comp}), search);
    return first == linear(resolve({phi.src[1].def, value.comp}), search) ? first : std::nullopt;
  }
  const std::optional<Carried> ends = carried(value);
  if (!ends) return std::nullopt;
  const Scalar outer_phi = std::exchange(search.own_phi, value);
  const std::optional<Linear> update = linear(ends->update, search);
  search.own_phi = outer_phi;
  if (!update || update->base != value || update->stride) return std::nullopt;
  return sum(linear(ends->init, search), Linear{{}, 0, update->offset});
}

std::optional<Linear> LoopValues::linear_alu(Scalar value, Search& search) const {
  const Alu* alu = componentwise_alu(value);
  if (!alu) return std::nullopt;
  const auto source = [&](unsigned i) { return linear(operand(value, i), search); };
  const auto times = [](const std::optional<Linear>& a, uint64_t factor) {
    return a ? scaled(*a, factor) : std::nullopt;
  };
  switch (alu->op) {
    case Op::iadd: {
      const std::optional<Linear> first = source(0);
      return sum(first, source(1));
    }
    case Op::isub: {
      const std::optional<Linear> first = source(0);
      return sum(first, times(source(1), UINT64_MAX));
    }
    case Op::ineg: return times(source(0), UINT64_MAX);
    case Op::imul:
      for (const unsigned i : {0, 1})
        if (const auto factor = const_value(operand(value, i)))
          return times(source(1 - i), *factor);
      return std::nullopt;
    case Op::ishl: {
      const std::optional<uint64_t> count = const_value(operand(value, 1));
      return count ? times(source(0), uint64_t{1} << (*count & (alu->bit_size - 1))) : std::nullopt;
    }
    default: return std::nullopt;
  }
}

}  // namespace caprock::nir::loops
