// Which kinds of operand may stand where: constants, indirect ones, architecture registers.

#include "intel/visa/conformity/fixes.h"
#include "intel/visa/opt/constants.h"

namespace caprock::visa::g4 {
namespace {

bool replace(Kernel& kernel, Inst& inst, unsigned index, const Operand& source) {
  kernel.set(inst, source_slot(index), source);
  return true;
}

bool exchange_sources(Inst& inst) {
  if (inst.op == Op::cmp)
    inst.condition = mirrored(inst.condition);
  else if (inst.op == Op::sel)
    inst.predicate_inverse ^= inst.has(kPredicate);
  else if (!has_trait(inst.op, Trait::commutes) ||
           (inst.op == Op::mul && inst.src(0).size() != inst.src(1).size()))
    return false;
  swap_sources(inst, 0, 1);
  return true;
}

bool fix_ternary_constant(Kernel& kernel, Inst& inst, unsigned index) {
  const Operand& constant = inst.src(index);
  const std::optional<Operand> narrow = narrowed(constant, 2);
  const bool takes_one = inst.op == Op::add3 || inst.op == Op::mad ||
                         (inst.op == Op::bfn && narrow && narrow->integer() >= 0);
  if (!narrow || !takes_one || (index < 2 && inst.src(2).is_constant()))
    return load_source(kernel, inst, index, inst.op == Op::bfn ? inst.dst().type : constant.type);
  if (constant.size() != 2) return replace(kernel, inst, index, *narrow);
  if (index != 1) return false;
  if (inst.op != Op::add3)
    return load_source(kernel, inst, index, inst.op == Op::bfn ? inst.dst().type : constant.type);
  swap_sources(inst, 1, 2);
  return true;
}

bool fix_constant(Kernel& kernel, Inst& inst, unsigned index) {
  const Operand& constant = inst.src(index);
  if (constant.size() == 1)
    return replace(kernel, inst, index,
                   immediate(integer_type(2, is_signed_int(constant.type)), constant.integer()));
  if (is_ternary(inst)) return fix_ternary_constant(kernel, inst, index);
  if (inst.op == Op::math) return load_source(kernel, inst, index, constant.type);
  if (index == 0 && inst.has(kSrc1))
    return (inst.src(1).is_grf() && exchange_sources(inst)) ||
           load_source(kernel, inst, 0, constant.type);
  if (constant.size() < 8) return false;
  if (const std::optional<Operand> narrow = narrowed(constant, 4))
    return replace(kernel, inst, index, *narrow);
  return inst.op != Op::mov && load_source(kernel, inst, index, constant.type);
}

bool takes_modifier(const Inst& inst, const Operand& source) {
  if (inst.op == Op::math && !is_float(source.type)) return false;
  return has_trait(inst.op, Trait::modifiers) ||
         (has_trait(inst.op, Trait::logic) && source.modifier == Modifier::negate);
}

bool fix_source(Kernel& kernel, Inst& inst, unsigned index) {
  const Operand& source = inst.src(index);
  if (source.is_constant()) return fix_constant(kernel, inst, index);
  if (source.modifier != Modifier::none && !takes_modifier(inst, source))
    return replace(kernel, inst, index,
                   Builder::before(kernel, inst).converted(source, source.type));
  if (source.is_indirect())
    return (!inst.is_raw_move() || inst.dst().is_indirect()) &&
           load_source(kernel, inst, index, source.type);
  if (source.is_grf() || source.is_null() ||
      (index == 0 && !is_ternary(inst) && inst.op != Op::math))
    return false;
  return (index == 1 && !is_ternary(inst) && inst.src(0).is_grf() && exchange_sources(inst)) ||
         load_source(kernel, inst, index, source.type);
}

}  // namespace

bool fix_sources(Kernel& kernel, Inst& inst) {
  for (unsigned i = 0; i < inst.sources().size(); ++i)
    if (fix_source(kernel, inst, i)) return true;
  const Operand& dst = inst.dst();
  const bool needs_grf = is_ternary(inst) || inst.op == Op::math;
  const bool is_misplaced =
      dst.is_indirect() ? !inst.is_raw_move() : needs_grf && !dst.is_grf() && !dst.is_null();
  return is_misplaced && redirect_destination(kernel, inst, dst.type);
}

}  // namespace caprock::visa::g4
