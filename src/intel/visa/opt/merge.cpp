#include <algorithm>

#include "intel/visa/opt/opt.h"

namespace caprock::visa::g4 {
namespace {

bool can_merge(const Inst& inst) {
  return inst.op <= Op::asr && inst.op != Op::sel && inst.lanes.no_mask && inst.lanes.size <= 8 &&
         !inst.has(kPredicate) && !inst.has(kCondMod) && inst.dst().is_grf() &&
         inst.dst().size() == 4 && inst.dst().stride() == 1;
}

bool is_continued_by(const Operand& first, const Operand& second) {
  return first.is_grf() && second.is_grf() && first.root() == second.root() &&
         first.type == second.type && first.modifier == second.modifier && first.is_dense &&
         second.is_dense && first.bounds.size() == first.owner->lanes.size * first.size() &&
         first.bounds.size() == second.bounds.size() &&
         first.bounds.right + 1 == second.bounds.left;
}

bool merge(Kernel& kernel, Inst& first, Inst& second) {
  if (!can_merge(first) || !can_merge(second) || first.op != second.op ||
      first.lanes.size != second.lanes.size || first.saturate != second.saturate ||
      !is_continued_by(first.dst(), second.dst()))
    return false;
  const unsigned grf_bytes = kernel.platform.grf_bytes();
  const auto stays_in_register = [&](Slot slot) {
    return first.operands[slot]->bounds.left / grf_bytes ==
           second.operands[slot]->bounds.right / grf_bytes;
  };
  if (!stays_in_register(kDst) || (is_float(first.dst().type) && !first.is_raw_move()))
    return false;
  for (unsigned i = 0; i < first.sources().size(); ++i) {
    const Operand& a = first.src(i);
    const Operand& b = second.src(i);
    const bool repeats =
        a.is_scalar() && !a.is_indirect() && same_value(a, b) && !intel::is_vector_imm(a.type);
    if (a.size() > 4 || (!repeats && !(is_continued_by(a, b) && stays_in_register(source_slot(i)))))
      return false;
    if (b.is_grf() && b.root() == first.dst().root() && b.bounds.overlaps(first.dst().bounds))
      return false;
  }

  first.lanes = Lanes::unmasked(2 * first.lanes.size);
  for (unsigned i = 0; i < first.sources().size(); ++i)
    if (!same_value(first.src(i), second.src(i))) first.src(i).region = Region::linear(1);
  kernel.update_bounds(first);
  Kernel::remove(second);
  return true;
}

}  // namespace

bool merge_instructions(Kernel& kernel) {
  bool progress = false;
  for (Block* block : kernel.blocks) {
    for (Inst& inst : block->insts) {
      for (Inst* second = &inst; second->prev;) {
        Inst* first = second->prev;
        if (!merge(kernel, *first, *second)) break;
        second = first;
        progress = true;
      }
    }
  }
  return progress;
}

}  // namespace caprock::visa::g4
