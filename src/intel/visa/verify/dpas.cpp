#include "intel/visa/verify/check.h"

#ifndef NDEBUG

namespace caprock::visa::g4::validator {
namespace {

using intel::Precision;

bool is_dword(Type type) { return type == Type::d || type == Type::ud; }

void check_form(const Check& check) {
  const Inst& inst = check.inst;
  check.require(!inst.has(kPredicate) && inst.condition == CondMod::none, "g4.dpas-form",
                "dpas has no predicate or condition modifier");
  for (const Slot slot : {kDst, kSrc0, kSrc1, kSrc2, kSrc3}) {
    const Operand* operand = inst.operands[slot];
    if (!operand || (slot == kSrc0 && operand->is_null())) continue;
    check.require(
        operand->is_grf() && operand->modifier == Modifier::none && operand->region.is_packed(),
        "g4.dpas-form", "{} must be a direct, packed variable with no modifier", slot_name(slot));
  }
}

bool suits_precision(const Platform& platform, Precision precision, Type type) {
  switch (precision) {
    case Precision::hf:
      return type == Type::f || (type == Type::hf && platform.has_narrow_dpas_result());
    case Precision::bf:
      return type == Type::f || (type == Type::bf && platform.has_narrow_dpas_result());
    case Precision::tf32: return type == Type::f;
    case Precision::bf8: return type == Type::f || type == Type::bf || type == Type::hf;
    default: return is_dword(type);
  }
}

void check_types(const Check& check) {
  const Inst& inst = check.inst;
  const Precision precision = inst.systolic.weights;
  const bool is_known = inst.systolic.is_float()
                            ? precision == inst.systolic.activations && precision != Precision::hf8
                            : inst.systolic.activations < Precision::hf;
  check.require(is_known, "g4.dpas-types", "dpas does not multiply {} by {}",
                intel::name_of(precision), intel::name_of(inst.systolic.activations));
  check.require(is_dword(inst.src(1).type) && is_dword(inst.src(2).type), "g4.dpas-types",
                "src1 and src2 must be D or UD");
  for (const Slot slot : {kDst, kSrc0}) {
    const Type type = inst.operands[slot]->type;
    check.require(!is_known || suits_precision(check.kernel.platform, precision, type),
                  "g4.dpas-types", "{} cannot be {} with the precision {}", slot_name(slot),
                  intel::name_of(type), intel::name_of(precision));
  }
}

void check_layout(const Check& check) {
  const Inst& inst = check.inst;
  const intel::Systolic& shape = inst.systolic;
  const auto require = [&](Slot slot, unsigned alignment, unsigned bytes) {
    const Operand& operand = *inst.operands[slot];
    if (!operand.is_grf()) return;
    check.require(Check::placed(operand).left % alignment == 0, "g4.dpas-layout",
                  "{} is not aligned to {} bytes", slot_name(slot), alignment);
    check.require(operand.bounds.size() == bytes, "g4.dpas-layout", "{} has {} bytes, not {}",
                  slot_name(slot), operand.bounds.size(), bytes);
  };
  for (const Slot slot : {kDst, kSrc0}) {
    const unsigned row = inst.operands[slot]->size() * inst.lanes.size;
    require(slot, row, row * shape.repeat);
  }
  const auto lane_bytes = [&](Precision precision) {
    return shape.ops_per_channel() * intel::precision_bits(precision) / 8;
  };
  require(kSrc1, check.kernel.platform.grf_bytes(),
          lane_bytes(shape.weights) * shape.depth * inst.lanes.size);
  const unsigned row = lane_bytes(shape.activations) * shape.depth;
  require(kSrc2, row, row * (inst.op == Op::dpasw ? (shape.repeat + 1) / 2 : shape.repeat));
}

}  // namespace

void check_dpas(const Check& check) {
  check_form(check);
  check_types(check);
  if (check.is_allocated()) check_layout(check);
}

}  // namespace caprock::visa::g4::validator

#endif
