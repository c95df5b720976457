#include "intel/visa/g4/def_use.h"
#include "intel/visa/opt/opt.h"

namespace caprock::visa::g4 {
namespace {

bool owns_its_uses(const Inst& def) {
  bool owns = true;
  for_each_use(def, [&](const Edge& edge) {
    const Operand& use = *edge.use->operands[edge.slot];
    if (use.root() != def.dst().root()) return;
    owns = owns && sole_def(*edge.use, edge.slot) == &def &&
           def.dst().bounds.contains(use.bounds) && !is_lifetime_marker(edge.use->op);
  });
  return owns;
}

// Offsets within registers stay as they are.
void rename(Kernel& kernel, Inst& def) {
  const Operand old = def.dst();
  const uint32_t start = old.bounds.left - old.bounds.left % kernel.platform.grf_bytes();
  Declare* fresh = kernel.add_temporary(File::grf, old.bounds.right + 1 - start);
  const auto move = [&](Inst& inst, Slot slot) {
    Operand operand = *inst.operands[slot];
    if (operand.root() != old.root()) return;
    operand.offset = operand.root_offset() - start;
    operand.base = fresh;
    kernel.set(inst, slot, operand);
  };
  move(def, kDst);
  for_each_use(def, [&](const Edge& edge) { move(*edge.use, edge.slot); });
  def.is_overwritten = false;
}

}  // namespace

bool rename_registers(Kernel& kernel) {
  bool progress = false;
  for (Block* block : kernel.blocks) {
    for (Inst& inst : block->insts) {
      if (!inst.is_overwritten || inst.is_live_out || inst.use_count == 0) continue;
      if ((!is_alu(inst.op) && inst.op != Op::send) || !owns_its_uses(inst)) continue;
      rename(kernel, inst);
      progress = true;
    }
  }
  return progress;
}

}  // namespace caprock::visa::g4
