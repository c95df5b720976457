#include <map>

#include "check/tests/faults/planter.h"
#include "intel/visa/g4/ir.h"

namespace caprock::check::faults {
namespace {

using namespace visa::g4;

Kernel& kernel_in(const std::any& ir) { return *std::any_cast<Kernel*>(ir); }

std::vector<Inst*> instructions(const Kernel& kernel) {
  std::vector<Inst*> all;
  for (const Block* block : kernel.blocks)
    for (Inst& inst : block->insts)
      if (!is_lifetime_marker(inst.op)) all.push_back(&inst);
  return all;
}

// Those whose places the allocator chose.
std::vector<Operand*> allocated_operands(const Kernel& kernel) {
  std::vector<Operand*> operands;
  for (const Inst* inst : instructions(kernel))
    for (Operand* operand : inst->operands)
      if (operand && operand->has_bounds() && !operand->root()->is_fixed &&
          operand->base->file != File::architecture)
        operands.push_back(operand);
  return operands;
}

bool wrong_register(const std::any& ir, Random& random) {
  const Kernel& kernel = kernel_in(ir);
  const Operand* operand = pick_where(allocated_operands(kernel), random, [](const Operand& it) {
    return it.base->file != File::address;
  });
  if (!operand) return false;
  Declare& root = *operand->root();
  const intel::DeviceInfo& device = *kernel.platform.device;
  const uint32_t unit = root.file == File::grf ? device.grf_bytes : 16;
  const uint32_t count = root.file == File::grf ? device.grf_count : 2 * device.flag_registers;
  root.location = other_than(root.location / unit, count, random) * unit + root.location % unit;
  return true;
}

bool overlap(const std::any& ir, Random& random) {
  const std::vector<Operand*> operands = allocated_operands(kernel_in(ir));
  const Operand* moved = pick_where(operands, random, [](const Operand&) { return true; });
  const Operand* other =
      !moved ? nullptr : pick_near(operands, moved, random, [&](const Operand& operand) {
        return operand.base->file == moved->base->file &&
               operand.root()->location != moved->root()->location;
      });
  if (other) moved->root()->location = other->root()->location;
  return other;
}

template <class Test>
bool lose(const std::any& ir, Random& random, Test test) {
  Inst* lost = pick_where(instructions(kernel_in(ir)), random, test);
  if (lost) Kernel::remove(*lost);
  return lost;
}

bool lost_spill(const std::any& ir, Random& random) {
  return lose(ir, random,
              [](const Inst& inst) { return inst.op == Op::spill || inst.op == Op::fill; });
}

bool lost_copy(const std::any& ir, Random& random) {
  return lose(ir, random, [](const Inst& inst) { return inst.is_raw_move(); });
}

// Phis are copies here, to variables that are written more than once.
bool swapped_phi_sources(const std::any& ir, Random& random) {
  Kernel& kernel = kernel_in(ir);
  const std::vector<Inst*> all = instructions(kernel);
  const auto written = [](const Inst& inst) {
    const Declare* root = inst.dst().root();
    return std::pair((root->holds ? root->holds : root)->id, inst.dst().bounds.left);
  };
  std::map<std::pair<uint32_t, uint32_t>, unsigned> writes;
  for (const Inst* inst : all)
    if (inst->has(kDst) && inst->dst().is_grf()) ++writes[written(*inst)];
  const auto feeds_phi = [&](const Inst& inst) {
    return inst.is_raw_move() && inst.dst().is_grf() && writes[written(inst)] > 1;
  };
  Inst* first = pick_where(all, random, feeds_phi);
  Inst* second = !first ? nullptr : pick_near(all, first, random, [&](const Inst& inst) {
    return feeds_phi(inst) && inst.lanes == first->lanes && !same_value(inst.src(0), first->src(0));
  });
  if (!second) return false;
  const Operand source = first->src(0);
  kernel.set(*first, kSrc0, second->src(0));
  kernel.set(*second, kSrc0, source);
  return true;
}

bool bad_region(const std::any& ir, Random& random) {
  Kernel& kernel = kernel_in(ir);
  Inst* inst = pick_where(instructions(kernel), random, [](const Inst& candidate) {
    return is_alu(candidate.op) && candidate.has(kDst) && candidate.dst().is_grf();
  });
  if (!inst) return false;
  Slot slot = source_slot(random.below(3));
  if (!inst->has(slot) || !inst->operands[slot]->is_grf()) slot = kDst;
  Operand operand = *inst->operands[slot];
  if (inst->lanes.size == 1 || random.one_in(3))
    operand.offset ^= operand.size();
  else
    operand.region = visa::Region::linear(operand.region.is_packed() ? random.pick({0, 2}) : 1);
  kernel.set(*inst, slot, operand);
  return true;
}

}  // namespace

Backend visa_faults() {
  return {"visa",
          "regAlloc",
          {{"wrong register", wrong_register},
           {"overlapping live ranges", overlap},
           {"lost spill or fill", lost_spill},
           {"lost copy", lost_copy},
           {"swapped phi sources", swapped_phi_sources},
           {"dropped wait", nullptr, drop_eu_wait},
           {"bad region", bad_region}}};
}

}  // namespace caprock::check::faults
