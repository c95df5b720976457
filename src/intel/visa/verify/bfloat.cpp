// Mixed mode: bfloat16 operands beside floats.

#include <algorithm>

#include "intel/visa/verify/check.h"

#ifndef NDEBUG

namespace caprock::visa::g4::validator {
namespace {

bool has_result(const Inst& inst) {
  return inst.has(kDst) && !inst.dst().is_null() && inst.op != Op::cmp;
}

bool uses_type(const Inst& inst, Type type) {
  return (has_result(inst) && inst.dst().type == type) ||
         std::ranges::any_of(inst.sources(), [type](const Operand* source) {
           return !source->is_null() && source->type == type;
         });
}

// In elements. Before allocation, variables count as starting on a register.
unsigned subregister(const Check& check, const Operand& operand) {
  if (!operand.is_direct()) return 0;
  const uint32_t byte = check.is_allocated() ? Check::placed(operand).left : operand.bounds.left;
  return byte % check.kernel.platform.grf_bytes() / operand.size();
}

bool is_packed_and_aligned(const Check& check, const Operand& operand) {
  const unsigned start = subregister(check, operand);
  if (!operand.region.is_packed()) return false;
  if (operand.type == Type::bf) return start == 0 || start == check.kernel.platform.native_width();
  return operand.type == Type::f && start == 0;
}

void check_regions(const Check& check) {
  const Inst& inst = check.inst;
  if (has_result(inst)) {
    const Operand& dst = inst.dst();
    const bool is_unpacked =
        dst.type == Type::bf && dst.stride() == 2 && subregister(check, dst) <= 1;
    check.require(is_packed_and_aligned(check, dst) || is_unpacked ||
                      (inst.lanes.size == 1 && dst.stride() == 1),
                  "g4.bf-region", "mixed mode cannot write this destination");
  }
  for (unsigned i = 0; i < inst.sources().size(); ++i) {
    const Operand& source = inst.src(i);
    const bool is_scalar =
        source.is_scalar() &&
        (source.type == Type::f ||
         (source.type == Type::bf && !source.is_constant() && inst.lanes.size == 1));
    check.require(is_scalar || is_packed_and_aligned(check, source), "g4.bf-region",
                  "mixed mode cannot read src{}", i);
  }
}

}  // namespace

void check_bfloat(const Check& check) {
  const Inst& inst = check.inst;
  if (!is_alu(inst.op) || !uses_type(inst, Type::bf)) return;
  const Platform& platform = check.kernel.platform;
  constexpr Op kMixedOps[] = {Op::mov, Op::add, Op::sel, Op::cmp,
                              Op::mul, Op::mac, Op::mad, Op::pseudo_mad};
  check.require(platform.device->has_dpas, "g4.bf-support", "{} has no mixed mode",
                platform.device->name);
  check.require(uses_type(inst, Type::f), "g4.bf-support", "BF needs an F operand beside it");
  check.require(std::ranges::find(kMixedOps, inst.op) != std::end(kMixedOps), "g4.bf-support",
                "{} does not take BF", op_info(inst.op).name);
  if (inst.op == Op::mov && inst.src(0).type == Type::bf) return;

  if (inst.op == Op::mul || inst.op == Op::mac || inst.op == Op::mad || inst.op == Op::pseudo_mad) {
    const size_t last = inst.sources().size() - 1;
    check.require(inst.src(last).type == Type::f, "g4.bf-multiplier", "src{} must be F", last);
  }
  check_regions(check);
  check.require(inst.lanes.size <= platform.native_width(), "g4.bf-exec-size",
                "mixed mode has at most {} channels", platform.native_width());
}

}  // namespace caprock::visa::g4::validator

#endif
