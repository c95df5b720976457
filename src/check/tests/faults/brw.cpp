#include <algorithm>
#include <map>
#include <utility>

#include "check/tests/faults/planter.h"
#include "intel/compiler/ir/shader.h"

namespace caprock::check::faults {
namespace {

using namespace brw;

Shader& shader_in(const std::any& ir) { return *std::any_cast<Shader*>(ir); }

std::vector<Reg*> register_operands(const Shader& shader) {
  std::vector<Reg*> operands;
  for (Inst* inst : shader.insts) {
    if (inst->opcode == Opcode::undef) continue;
    for (Reg& src : inst->srcs())
      if (src.file == File::grf) operands.push_back(&src);
    if (inst->dst.file == File::grf) operands.push_back(&inst->dst);
  }
  return operands;
}

bool wrong_register(const std::any& ir, Random& random) {
  const Shader& shader = shader_in(ir);
  Reg* reg = pick_where(register_operands(shader), random, [](const Reg&) { return true; });
  if (reg) reg->nr = other_than(reg->nr, shader.device.grf_count, random);
  return reg;
}

// A virtual register moves, everywhere, to where one that is used close by is.
bool overlap(const std::any& ir, Random& random) {
  const Shader& shader = shader_in(ir);
  const std::vector<Reg*> operands = register_operands(shader);
  const Reg* moved = pick_where(operands, random, [&](const Reg& reg) {
    return reg.value != Reg::kNoValue && !shader.vgrfs[reg.value].is_pinned();
  });
  const Reg* other = !moved ? nullptr : pick_near(operands, moved, random, [&](const Reg& reg) {
    return reg.value != moved->value && reg.nr != moved->nr;
  });
  if (!other) return false;
  const uint32_t value = moved->value;
  const uint32_t distance = other->nr - moved->nr;
  for (Reg* reg : operands)
    if (reg->value == value) reg->nr = (reg->nr + distance) % shader.device.grf_count;
  return true;
}

template <class Test>
bool lose(const std::any& ir, Random& random, Test test) {
  Shader& shader = shader_in(ir);
  const Inst* lost = pick_where(shader.insts, random, test);
  std::vector<Inst*> rest = shader.insts;
  std::erase(rest, lost);
  shader.replace_insts(std::move(rest));
  return lost;
}

bool lost_spill(const std::any& ir, Random& random) {
  return lose(ir, random, [](const Inst& inst) { return inst.spill_slot != Inst::kNoSlot; });
}

bool lost_copy(const std::any& ir, Random& random) {
  return lose(ir, random, [](const Inst& inst) { return inst.is_raw_move(); });
}

// Phis are copies here, to virtual registers that are written more than once.
bool swapped_phi_sources(const std::any& ir, Random& random) {
  const Shader& shader = shader_in(ir);
  std::map<std::pair<uint32_t, uint32_t>, unsigned> writes;
  for (const Inst* inst : shader.insts) ++writes[{inst->dst.value, inst->dst.value_offset}];
  const auto feeds_phi = [&](const Inst& inst) {
    return inst.is_raw_move() && inst.dst.value != Reg::kNoValue &&
           writes[{inst.dst.value, inst.dst.value_offset}] > 1;
  };
  const Inst* first = pick_where(shader.insts, random, feeds_phi);
  const Inst* second =
      !first ? nullptr : pick_near(shader.insts, first, random, [&](const Inst& inst) {
        return feeds_phi(inst) && inst.exec_size == first->exec_size &&
               inst.src[0] != first->src[0];
      });
  if (second) std::swap(first->src[0], second->src[0]);
  return second;
}

bool bad_region(const std::any& ir, Random& random) {
  Inst* inst = pick_where(shader_in(ir).insts, random, [](const Inst& candidate) {
    return is_alu(candidate.opcode) && candidate.dst.file == File::grf;
  });
  if (!inst) return false;
  const size_t index = random.below(inst->num_srcs + 1);
  Reg& reg =
      index < inst->num_srcs && inst->src[index].file == File::grf ? inst->src[index] : inst->dst;
  if (inst->exec_size == 1 || random.one_in(3))
    reg.offset ^= type_bytes(reg.type);
  else
    reg = with_stride(reg, reg.stride == 1 ? random.pick({0, 2}) : 1);
  if (&reg == &inst->dst) inst->size_written = span_of(reg, inst->exec_size);
  return true;
}

}  // namespace

Backend brw_faults() {
  return {"brw",
          "allocate_registers",
          {{"wrong register", wrong_register},
           {"overlapping live ranges", overlap},
           {"lost spill or fill", lost_spill},
           {"lost copy", lost_copy},
           {"swapped phi sources", swapped_phi_sources},
           {"dropped wait", nullptr, drop_eu_wait},
           {"bad region", bad_region}}};
}

}  // namespace caprock::check::faults
