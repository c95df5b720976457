// Peepholes on an instruction and the one that gives a source of it.

#include <algorithm>

#include "intel/visa/g4/builder.h"
#include "intel/visa/g4/def_use.h"
#include "intel/visa/opt/access_log.h"
#include "intel/visa/opt/constants.h"
#include "intel/visa/opt/opt.h"

namespace caprock::visa::g4 {
namespace {

bool is_plain(const Inst& inst) {
  return !inst.saturate && !inst.has(kPredicate) && inst.condition == CondMod::none;
}

bool reads_result_of(const Operand& use, const Inst& def) {
  const Operand& result = def.dst();
  return use.is_grf() && result.is_grf() && use.bounds == result.bounds &&
         use.size() == result.size() && use.modifier == Modifier::none && use.region.is_linear() &&
         (def.lanes.size == 1 || use.stride() == result.stride());
}

// Whether the sources of `def` can be read at the current instruction instead.
bool can_sink(const AccessLog& log, const Inst& def) {
  return std::ranges::none_of(def.sources(), [&](const Operand* source) {
    const bool overwrites_it = source->is_grf() && def.dst().is_grf() &&
                               source->root() == def.dst().root() &&
                               source->bounds.overlaps(def.dst().bounds);
    return overwrites_it || log.is_written_after(*source, def);
  });
}

// The plain instruction whose result only this source takes, whole, if it can sink there.
Inst* feeder(const AccessLog& log, const Inst& user, Slot slot) {
  const Operand& use = *user.operands[slot];
  Inst* def = use.is_grf() ? exclusive_def(user, slot) : nullptr;
  const bool fits = def && is_alu(def->op) && is_plain(*def) && reads_result_of(use, *def) &&
                    !is_float(def->dst().type) && def->dst().size() == user.dst().size();
  return fits && can_sink(log, *def) ? def : nullptr;
}

bool is_integer_add(const Inst& inst) {
  return inst.op == Op::add && !inst.saturate && !inst.has(kCondMod) &&
         !is_float(inst.dst().type) && !is_float(inst.src(0).type) && !is_float(inst.src(1).type);
}

bool reassociate(Kernel& kernel, const AccessLog& log, Inst& inst) {
  if (!is_integer_add(inst) || !inst.src(1).is_immediate()) return false;
  Inst* inner = feeder(log, inst, kSrc0);
  if (!inner || !is_integer_add(*inner)) return false;
  const std::optional<Operand> sum = fold(Op::add, inst.dst().type, inner->src(1), inst.src(1));
  if (!sum) return false;
  replace_sources(kernel, inst, {chained(*inner, kSrc0), {*sum}});
  remove_with_edges(*inner);
  return true;
}

// Whether three sources need no move to fit one instruction.
bool fit_ternary(const Inst& inst, std::initializer_list<const Operand*> sources) {
  unsigned constants = 0;
  for (const Operand* source : sources) {
    constants += source->is_constant();
    const bool fits = source->is_constant()
                          ? narrowed(*source, 2).has_value()
                          : source->is_grf() && (source->size() == 2 || source->size() == 4) &&
                                (source->is_scalar() ||
                                 (source->region.is_packed() && source->root_offset() % 16 == 0));
    if (!fits) return false;
  }
  const Operand& dst = inst.dst();
  return constants <= 1 && dst.is_grf() && dst.size() == 4 && dst.stride() <= 2 &&
         dst.root_offset() % 8 == 0;
}

bool form_add3(Kernel& kernel, const AccessLog& log, Inst& inst) {
  if (!kernel.platform.device->has_add3 || !is_integer_add(inst)) return false;
  for (const Slot slot : {kSrc0, kSrc1}) {
    const Slot other = source_slot(1 - slot);
    Inst* inner = feeder(log, inst, slot);
    if (!inner || !is_integer_add(*inner) ||
        !fit_ternary(inst, {&inner->src(0), &inner->src(1), &inst.src(other)}))
      continue;
    inst.op = Op::add3;
    replace_sources(kernel, inst,
                    {chained(*inner, kSrc0), chained(inst, other), chained(*inner, kSrc1)});
    remove_with_edges(*inner);
    return true;
  }
  return false;
}

bool is_binary_logic(const Inst& inst) {
  const auto is_dword = [](const Operand* source) {
    return source->is_grf() && source->size() == 4;
  };
  return inst.op >= Op::and_ && inst.op <= Op::xor_ && !inst.has(kCondMod) &&
         std::ranges::all_of(inst.sources(), is_dword);
}

// The truth table of a logic instruction, given those of its sources.
uint8_t truth_table(const Inst& inst, uint8_t a, uint8_t b) {
  if (inst.src(0).modifier == Modifier::negate) a = ~a;
  if (inst.src(1).modifier == Modifier::negate) b = ~b;
  return inst.op == Op::and_ ? a & b : inst.op == Op::or_ ? a | b : a ^ b;
}

bool form_bfn(Kernel& kernel, const AccessLog& log, Inst& inst) {
  if (!kernel.platform.device->has_bfn || !is_binary_logic(inst)) return false;
  for (const Slot slot : {kSrc0, kSrc1}) {
    const Slot other = source_slot(1 - slot);
    Inst* inner = feeder(log, inst, slot);
    if (!inner || !is_binary_logic(*inner) ||
        !fit_ternary(inst, {&inner->src(0), &inner->src(1), &inst.src(other)}))
      continue;
    const uint8_t first = truth_table(*inner, 0xaa, 0xcc);
    inst.bfn_table =
        slot == kSrc0 ? truth_table(inst, first, 0xf0) : truth_table(inst, 0xf0, first);
    inst.op = Op::bfn;
    replace_sources(kernel, inst,
                    {chained(*inner, kSrc0), chained(*inner, kSrc1), chained(inst, other)});
    for (Operand* source : inst.sources()) source->modifier = Modifier::none;
    remove_with_edges(*inner);
    return true;
  }
  return false;
}

bool compares_with_zero(const Inst& inst) {
  return inst.op == Op::cmp && inst.dst().is_null() && !inst.has(kPredicate) &&
         inst.has(kCondMod) && inst.src(0).is_grf() && inst.src(1).is_immediate() &&
         inst.src(1).bits == 0;
}

// Logic sets the flag that comparing its result with zero would.
bool fold_comparison(Kernel& kernel, const AccessLog& log, Inst& compare) {
  if (!compares_with_zero(compare) ||
      (compare.condition != CondMod::z && compare.condition != CondMod::nz))
    return false;
  Inst* def = sole_def(compare, kSrc0);
  const Operand flag = *compare.operands[kCondMod];
  if (!def || !has_trait(def->op, Trait::logic) || !is_plain(*def) || def->lanes != compare.lanes ||
      !reads_result_of(compare.src(0), *def) || is_float(compare.src(0).type) ||
      def->dst().size() != 4 || execution_bytes(*def) != 4 || log.is_touched_after(flag, *def))
    return false;
  if (def->use_count == 1 && !def->is_live_out)
    kernel.set(*def, kDst, null_operand(def->dst().type));
  def->is_overwritten = false;
  set_condition(kernel, *def, compare.condition, flag.base);
  transfer_uses(kernel, compare, *def);
  remove_with_edges(compare);
  return true;
}

bool fold_constants(Kernel& kernel, Inst& inst) {
  if (!is_alu(inst.op) || inst.sources().size() != 2 || inst.saturate ||
      inst.condition != CondMod::none)
    return false;
  const std::optional<Operand> result = fold(inst.op, inst.dst().type, inst.src(0), inst.src(1));
  if (!result) return false;
  inst.op = Op::mov;
  replace_sources(kernel, inst, {{*result}});
  return true;
}

bool is_packed_float(const Operand& operand) {
  return operand.is_grf() && operand.type == Type::f &&
         (operand.is_scalar() || (operand.region.is_packed() && operand.root_offset() % 32 == 0));
}

bool form_csel(Kernel& kernel, const AccessLog& log, Inst& select) {
  if (select.op != Op::sel || !select.has(kPredicate)) return false;
  Inst* compare = exclusive_def(select, kPredicate);
  if (!compare || !compares_with_zero(*compare) || compare->lanes != select.lanes ||
      !can_sink(log, *compare))
    return false;
  for (const Operand* operand : {&compare->src(0), &select.src(0), &select.src(1), &select.dst()})
    if (!is_packed_float(*operand)) return false;

  const Slot chosen = select.predicate_inverse ? kSrc1 : kSrc0;
  select.op = Op::csel;
  select.condition = compare->condition;
  select.predicate_inverse = false;
  drop_source(select, kPredicate);
  replace_sources(kernel, select,
                  {chained(select, chosen), chained(select, source_slot(1 - chosen)),
                   chained(*compare, kSrc0)});
  remove_with_edges(*compare);
  return true;
}

template <class Test>
bool has_inst(const Kernel& kernel, Test test) {
  for (const Block* block : kernel.blocks)
    for (const Inst& inst : block->insts)
      if (test(inst)) return true;
  return false;
}

}  // namespace

bool reassociate_constants(Kernel& kernel) {
  const auto is_candidate = [](const Inst& inst) {
    const Inst* inner =
        inst.op == Op::add && inst.src(1).is_immediate() ? exclusive_def(inst, kSrc0) : nullptr;
    return inner && inner->op == Op::add && inner->src(1).is_immediate();
  };
  if (!has_inst(kernel, is_candidate)) return false;
  AccessLog log(kernel);
  return log.walk([&](Inst& inst) { return reassociate(kernel, log, inst); });
}

bool combine_instructions(Kernel& kernel) {
  AccessLog log(kernel);
  return log.walk([&](Inst& inst) {
    return fold_constants(kernel, inst) || form_add3(kernel, log, inst) ||
           form_bfn(kernel, log, inst) || fold_comparison(kernel, log, inst);
  });
}

bool form_conditional_selects(Kernel& kernel) {
  if (!has_inst(kernel,
                [](const Inst& inst) { return inst.op == Op::sel && inst.dst().type == Type::f; }))
    return false;
  AccessLog log(kernel);
  return log.walk([&](Inst& inst) { return form_csel(kernel, log, inst); });
}

}  // namespace caprock::visa::g4
