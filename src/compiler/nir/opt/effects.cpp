#include "compiler/nir/opt/effects.h"

#include <algorithm>

namespace caprock::nir {
namespace {

bool has_constant_sources(const Instr& instr) {
  return std::ranges::all_of(instr.srcs(),
                             [](const Src& src) { return src.def->kind == InstrKind::load_const; });
}

unsigned issue_cost(Op op) {
  using enum Op;
  switch (op) {
    case fneg:
    case fabs:
    case ineg:
    case fsat: return 0;
    case frcp:
    case frsq:
    case fsqrt:
    case fexp2:
    case flog2:
    case fsin:
    case fcos: return 2;
    case udiv:
    case idiv:
    case umod:
    case imod:
    case irem: return 8;
    default: return op > vec16;
  }
}

}  // namespace

bool can_speculate(const Instr& instr) {
  const auto* intrinsic = instr.as<Intrinsic>();
  if (!intrinsic)
    return instr.kind == InstrKind::alu || instr.kind == InstrKind::load_const ||
           instr.kind == InstrKind::undef;
  if (intrinsic->op == IntrinsicOp::load_interpolated_input) return true;
  // A condition may be all that keeps a computed index in bounds.
  return intrinsic->info().can_reorder && has_constant_sources(instr);
}

unsigned issue_cost(const Instr& instr) {
  if (const auto* alu = instr.as<Alu>()) return issue_cost(alu->op);
  if (const auto* intrinsic = instr.as<Intrinsic>()) {
    if (intrinsic->op == IntrinsicOp::load_interpolated_input) return instr.num_components;
    return can_speculate(instr) ? 0 : 4;
  }
  return instr.kind == InstrKind::tex ? 8 : 0;
}

bool prefers_its_user(const Instr& instr) {
  if (instr.kind == InstrKind::intrinsic) return can_speculate(instr);
  const auto* alu = instr.as<Alu>();
  return alu && (alu->info().output_type.base == BaseType::bool_ || issue_cost(alu->op) == 0);
}

bool needs_neighbours(const Instr& instr) {
  if (const auto* tex = instr.as<Tex>()) return tex->has_implicit_derivatives();
  const auto* intrinsic = instr.as<Intrinsic>();
  return intrinsic && intrinsic->op >= IntrinsicOp::ddx && intrinsic->op <= IntrinsicOp::ddy_coarse;
}

}  // namespace caprock::nir
