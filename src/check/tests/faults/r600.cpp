#include <utility>

#include "check/tests/faults/planter.h"
#include "gallium/drivers/r600/isa/bytecode.h"
#include "gallium/drivers/r600/sb/ir.h"

namespace caprock::check::faults {
namespace {

using namespace r600;
using namespace r600::sb;

Shader& shader_in(const std::any& ir) { return *std::any_cast<Shader*>(ir); }

std::vector<Instr*> instructions(const Shader& shader) {
  std::vector<Instr*> all;
  for (const Block* block : shader.blocks)
    for (const IntrusiveList<Instr>* list : {&block->phis, &block->instrs})
      for (Instr& instr : *list) all.push_back(&instr);
  return all;
}

// In the order of their definitions.
std::vector<Value*> allocated_values(Shader& shader) {
  std::vector<Value*> values;
  for (const Instr* instr : instructions(shader))
    for (const ValueId id : instr->dsts())
      if (id != kNoValue && shader.values[id].gpr != kNoGpr) values.push_back(&shader.values[id]);
  return values;
}

bool wrong_register(const std::any& ir, Random& random) {
  Shader& shader = shader_in(ir);
  Value* value = pick_where(allocated_values(shader), random, [](const Value&) { return true; });
  if (!value) return false;
  const uint32_t count = value->file == File::scratch ? shader.scratch_slots : shader.gpr_count;
  return std::exchange(value->gpr, other_than(value->gpr, count, random)) != value->gpr;
}

bool overlap(const std::any& ir, Random& random) {
  const std::vector<Value*> values = allocated_values(shader_in(ir));
  Value* moved = pick_where(values, random, [](const Value&) { return true; });
  const Value* other = !moved ? nullptr : pick_near(values, moved, random, [&](const Value& value) {
    return value.file == moved->file && value.chan == moved->chan && value.gpr != moved->gpr;
  });
  if (other) moved->gpr = other->gpr;
  return other;
}

// The next instruction of its group or clause takes over the start of it.
void remove(Instr& lost) {
  if (Instr* next = lost.next; next && next->in_clause) {
    next->begins_clause |= lost.begins_clause;
    next->begins_group |= lost.begins_group && next->in_group();
  }
  lost.block->instrs.remove(&lost);
}

bool lost_spill(const std::any& ir, Random& random) {
  Instr* lost = pick_where(instructions(shader_in(ir)), random, [](const Instr& instr) {
    return instr.kind == InstrKind::spill || instr.kind == InstrKind::reload;
  });
  if (lost) remove(*lost);
  return lost;
}

// As if coalescing had made it idle: its readers take its source.
bool lost_copy(const std::any& ir, Random& random) {
  const Shader& shader = shader_in(ir);
  Instr* lost = pick_where(instructions(shader), random, [&](const Instr& instr) {
    return instr.is_copy() && instr.src[0].is_value() && !instr.src[0].has_modifiers() &&
           shader.values[instr.src[0].id].gpr != kNoGpr;
  });
  if (!lost) return false;
  remove(*lost);
  for (const Instr* instr : instructions(shader)) {
    for (Operand& source : instr->srcs()) {
      if (!source.is_value() || source.id != lost->dst[0]) continue;
      source.id = lost->src[0].id;
      source.forward = Forward::none;
    }
  }
  return true;
}

// A phi emits nothing, so the fault is in the copies that bring it its sources.
bool swapped_phi_sources(const std::any& ir, Random& random) {
  const Shader& shader = shader_in(ir);
  const std::vector<Instr*> all = instructions(shader);
  std::vector<bool> is_phi_source(shader.values.size());
  for (const Instr* phi : all)
    for (const Operand& source : phi->srcs())
      if (phi->kind == InstrKind::phi && source.is_value()) is_phi_source[source.id] = true;
  const auto feeds_phi = [&](const Instr& instr) {
    return instr.is_copy() && is_phi_source[instr.dst[0]];
  };
  const Instr* first = pick_where(all, random, feeds_phi);
  const Instr* second = !first ? nullptr : pick_near(all, first, random, [&](const Instr& instr) {
    return feeds_phi(instr) && instr.block == first->block && instr.src[0] != first->src[0];
  });
  if (second) std::swap(first->src[0], second->src[0]);
  return second;
}

// The channel of a value, or the slot of the previous group that a source is forwarded from.
bool bad_region(const std::any& ir, Random& random) {
  Shader& shader = shader_in(ir);
  if (random.one_in(2)) {
    Value* value = pick_where(allocated_values(shader), random, [](const Value&) { return true; });
    if (value) value->chan = other_than(value->chan, kChannels, random);
    return value;
  }
  std::vector<Operand*> sources;
  for (const Instr* instr : instructions(shader))
    for (Operand& source : instr->srcs()) sources.push_back(&source);
  Operand* source = pick_where(
      sources, random, [](const Operand& operand) { return operand.forward <= Forward::ps; });
  if (!source) return false;
  source->forward = static_cast<Forward>(
      other_than(static_cast<uint32_t>(source->forward), slot_count(shader.chip), random));
  return true;
}

bool drop_wait(std::string_view target, std::vector<uint8_t>& code, Random& random) {
  Bytecode program = decode(target == "cayman" ? Chip::cayman : Chip::cypress, code);
  CfEntry* wait = pick_where(pointers_to(program.cf), random,
                             [](const CfEntry& entry) { return entry.inst.op == CfOp::wait_ack; });
  if (!wait) return false;
  wait->inst.op = CfOp::nop;
  code = encode(program);
  return true;
}

}  // namespace

Backend r600_faults() {
  return {"sb",
          "sb_allocate",
          {{"wrong register", wrong_register},
           {"overlapping live ranges", overlap},
           {"lost spill or fill", lost_spill},
           {"lost copy", lost_copy},
           {"swapped phi sources", swapped_phi_sources},
           {"dropped wait", nullptr, drop_wait},
           {"bad region", bad_region}}};
}

}  // namespace caprock::check::faults
