#include <bit>

#include "compiler/nir/opt/memory_access.h"
#include "compiler/nir/opt/opt.h"

namespace caprock::nir {
namespace {

// Zero if a use needs the value whole.
uint32_t components_read(const Def& value) {
  uint32_t mask = 0;
  for (const Src& use : value.uses()) {
    const Alu* alu = use.is_if() ? nullptr : use.parent_instr()->as<Alu>();
    if (!alu || alu->src_components(&use - alu->src) != 1) return 0;
    mask |= 1U << use.swizzle[0];
  }
  return mask;
}

bool shrink(Intrinsic& load) {
  const bool is_input = load.has(Index::component) && load.bit_size == 32;
  const bool is_memory = load.has(Index::align_mul) && load.bit_size >= 32 &&
                         !(load.has(Index::access) && has_any(load.access(), Access::volatile_));
  const uint32_t mask = is_input || is_memory ? components_read(load) : 0;
  if (!mask) return false;
  const unsigned first = std::countr_zero(mask);
  const unsigned count = std::bit_width(mask) - first;
  if (count == load.num_components || count > 4) return false;

  load.num_components = count;
  if (!first) return true;
  for (Src& use : load.uses()) use.swizzle = Swizzle::splat(use.swizzle[0] - first);
  if (is_input)
    load.set_component(load.component() + first);
  else
    shift_address(load, first * load.bit_size / 8);
  return true;
}

}  // namespace

bool shrink_loads(Function& function) {
  bool progress = false;
  for (Block& block : function.blocks())
    for (Instr& instr : block.instrs)
      if (instr.kind == InstrKind::intrinsic && instr.num_components > 1)
        progress |= shrink(*instr.as<Intrinsic>());
  return progress;
}

}  // namespace caprock::nir
