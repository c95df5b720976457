// g4.ra-value, between the kernel before allocation and after it.

#include "intel/visa/verify/check.h"
#include "intel/visa/verify/verifier.h"

#ifndef NDEBUG

namespace caprock::visa::g4::validator {
namespace {

// A temporary of the spiller goes by the variable that it stands for.
uint64_t name_of(const Operand& operand) {
  uint64_t variable = 0;
  uint64_t offset = 0;
  if (operand.base) {
    const Declare& root = *operand.root();
    variable = root.holds ? root.holds->id : root.id;
    offset = operand.root_offset() + (root.holds ? root.holds_offset : 0);
  }
  const Region region = operand.region;
  return backend::OperandNames::name_of({static_cast<uint64_t>(operand.kind), variable, offset,
                                         operand.bits, static_cast<uint64_t>(operand.type),
                                         static_cast<uint64_t>(operand.modifier), region.vstride,
                                         region.width, region.hstride});
}

}  // namespace

backend::OperandNames operand_names(const Kernel& kernel) {
  backend::OperandNames names;
  for (const Block* block : kernel.blocks) {
    for (const Inst& inst : block->insts) {
      if (is_lifetime_marker(inst.op)) continue;
      for (const Operand* operand : inst.operands)
        names.add(&inst, operand ? name_of(*operand) : 0);
    }
  }
  return names;
}

Findings verify_against(const backend::OperandNames& before, const Kernel& kernel) {
  Findings findings;
  for (const backend::OperandNames::Change& change : before.changes_in(operand_names(kernel))) {
    const Check check{kernel, *static_cast<const Inst*>(change.instruction), Pass::reg_alloc,
                      findings};
    check.fail("g4.ra-value", change.message);
  }
  return findings;
}

}  // namespace caprock::visa::g4::validator

#endif
