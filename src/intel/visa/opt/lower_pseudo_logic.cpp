#include "intel/visa/g4/builder.h"
#include "intel/visa/opt/opt.h"

namespace caprock::visa::g4 {
namespace {

// The word or dword of a flag that holds the bits of these channels.
Operand word_of(const Operand& flag, Lanes lanes) {
  return direct(flag.base, lanes.size == 32 ? Type::ud : Type::uw, lanes.offset / 16 * 2)
      .scalar()
      .modified(flag.modifier);
}

void lower(Kernel& kernel, Inst& inst) {
  constexpr Op kOps[] = {Op::not_, Op::and_, Op::or_, Op::xor_};
  const Op op = kOps[static_cast<int>(inst.op) - static_cast<int>(Op::pseudo_not)];
  const Builder builder = Builder::before(kernel, inst);
  const Lanes lanes = inst.lanes;
  Declare* result = inst.dst().base;
  // One operation on the whole word also changes the bits of other channels.
  const bool keeps_bits = (lanes.size < 16 && lanes.size < result->size) ||
                          (!lanes.no_mask && inst.is_live_out && inst.block->is_divergent);
  Declare* word = keeps_bits ? builder.flag() : result;
  const Operand dst = word_of(flag_operand(word), lanes);
  if (op == Op::not_)
    builder.scalar().emit(op, dst, {word_of(inst.src(0), lanes)});
  else
    builder.scalar().emit(op, dst, {word_of(inst.src(0), lanes), word_of(inst.src(1), lanes)});
  if (keeps_bits) {
    const Operand truth = builder.compute(Op::mov, Type::uw, {immediate(Type::uw, 0)});
    set_predicate(kernel, builder.mov(truth, immediate(Type::uw, 1)), word);
    builder.cmp(CondMod::nz, result, truth, immediate(Type::uw, 0));
  }
  Kernel::remove(inst);
}

}  // namespace

bool lower_pseudo_logic(Kernel& kernel) {
  kernel.has_chains = false;
  bool progress = false;
  for (Block* block : kernel.blocks) {
    for (Inst& inst : block->insts) {
      if (!is_pseudo_logic(inst.op)) continue;
      lower(kernel, inst);
      progress = true;
    }
  }
  return progress;
}

}  // namespace caprock::visa::g4
