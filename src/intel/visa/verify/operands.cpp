// The rules on an instruction's opcode and operands that hold before allocation too.

#include "intel/visa/verify/check.h"

#ifndef NDEBUG

namespace caprock::visa::g4::validator {
namespace {

bool has_opcode(const Platform& platform, Op op) {
  if (op == Op::dp2 || op == Op::dp3 || op == Op::dp4) return platform.has_dot_product();
  if (op == Op::lrp) return platform.device->has_lrp;
  return op != Op::madm || platform.device->has_madm;
}

void check_accumulator_move(const Check& check) {
  const Inst& inst = check.inst;
  if (inst.op != Op::mov || !check.kernel.platform.restricts_accumulator_moves()) return;
  if (!inst.dst().is_accumulator() && !inst.src(0).is_accumulator()) return;
  enum Group : uint8_t { none, integers, floats, doubles };
  const auto group_of = [](Type type) {
    if (type == Type::f || type == Type::hf) return floats;
    if (type == Type::df) return doubles;
    return type == Type::d || type == Type::ud || type == Type::w || type == Type::uw ? integers
                                                                                      : none;
  };
  const Group group = group_of(inst.dst().type);
  check.require(group != none && group == group_of(inst.src(0).type), "g4.acc-mov",
                "an accumulator move cannot convert {} to {}", intel::name_of(inst.src(0).type),
                intel::name_of(inst.dst().type));
}

bool may_span_more(const Inst& inst, Slot slot) {
  return !is_alu(inst.op) || (inst.op == Op::pln && slot == kSrc1) ||
         (inst.op == Op::madw && slot == kDst);
}

}  // namespace

void check_opcode(const Check& check) {
  const Inst& inst = check.inst;
  const std::string_view name = op_info(inst.op).name;
  check.require(has_opcode(check.kernel.platform, inst.op), "g4.opcode", "{} has no {}",
                check.kernel.platform.device->name, name);
  check.require(!check.is_allocated() || !is_pseudo_logic(inst.op), "g4.pseudo",
                "{} was not lowered", name);
  check.require(!inst.saturate || has_trait(inst.op, Trait::saturates), "g4.saturate",
                "{} cannot saturate", name);
  check_accumulator_move(check);
}

void check_operands(const Check& check) {
  const Inst& inst = check.inst;
  const Platform& platform = check.kernel.platform;
  for (unsigned index = 0; index < kSlotCount; ++index) {
    const auto slot = static_cast<Slot>(index);
    const Operand* operand = inst.operands[slot];
    if (!operand || !operand->has_bounds() || (slot == kCondMod && inst.op == Op::sel)) continue;
    check.require(operand->owner == &inst, "g4.owner", "{} belongs to {} instruction",
                  slot_name(slot), operand->owner ? "another" : "no");
    if (inst.op == Op::send && operand->is_grf()) continue;
    check.require_bounds("g4.bounds", slot, compute_bounds(platform, inst, slot, *operand));
    if (check.after < Pass::hw_conformity || may_span_more(inst, slot) ||
        operand->base->file == File::flag)
      continue;
    check.require(operand->bounds.size() <= 2 * platform.grf_bytes(), "g4.span",
                  "{} covers {} bytes; two registers hold {}", slot_name(slot),
                  operand->bounds.size(), 2 * platform.grf_bytes());
  }
}

}  // namespace caprock::visa::g4::validator

#endif
