#include <algorithm>
#include <utility>

#include "check/tests/faults/planter.h"
#include "nouveau/codegen/ir/ir.h"
#include "nouveau/isa/codec.h"

namespace caprock::check::faults {
namespace {

using namespace nouveau;

Function& function_in(const std::any& ir) { return *std::any_cast<Function*>(ir); }

std::vector<Instruction*> instructions(const Function& function) {
  std::vector<Instruction*> all;
  for (const BasicBlock* block : function.blocks)
    for (Instruction& instruction : block->code) all.push_back(&instruction);
  return all;
}

// In the order of their definitions.
std::vector<Value*> allocated_values(Function& function) {
  std::vector<Value*> values;
  for (const Instruction* instruction : instructions(function))
    for (const ValueId def : instruction->defs)
      if (!is_preassigned(function.values[def].file)) values.push_back(&function.values[def]);
  return values;
}

bool wrong_register(const std::any& ir, Random& random) {
  const std::vector<Value*> values = allocated_values(function_in(ir));
  Value* value = pick_where(values, random, [](const Value&) { return true; });
  if (!value) return false;
  int32_t highest = 1;
  for (const Value* other : values)
    if (other->file == value->file) highest = std::max(highest, other->reg);
  value->reg = static_cast<int32_t>(other_than(value->reg, highest + 1, random));
  return true;
}

bool overlap(const std::any& ir, Random& random) {
  const std::vector<Value*> values = allocated_values(function_in(ir));
  Value* moved = pick_where(values, random, [](const Value&) { return true; });
  const Value* other = !moved ? nullptr : pick_near(values, moved, random, [&](const Value& value) {
    return value.file == moved->file && value.reg != moved->reg;
  });
  if (other) moved->reg = other->reg;
  return other;
}

// A whole vector starts one register late.
bool bad_region(const std::any& ir, Random& random) {
  Value* vector = pick_where(allocated_values(function_in(ir)), random,
                             [](const Value& value) { return value.words() > 1; });
  if (vector) ++vector->reg;
  return vector;
}

void remove(Function& function, Instruction* lost) {
  for (BasicBlock* block : function.blocks)
    for (const Instruction& instruction : block->code)
      if (&instruction == lost) return block->code.remove(lost);
}

bool lost_spill(const std::any& ir, Random& random) {
  Function& function = function_in(ir);
  Instruction* lost = pick_where(instructions(function), random, [&](const Instruction& move) {
    return move.op == Op::mov &&
           (move.src[0].file == File::spill || function.values[move.defs[0]].file == File::spill);
  });
  remove(function, lost);
  return lost;
}

// As if coalescing had made it idle: its readers take its source.
bool lost_copy(const std::any& ir, Random& random) {
  Function& function = function_in(ir);
  Instruction* lost = pick_where(instructions(function), random, [&](const Instruction& move) {
    return move.op == Op::mov && move.src[0].file == function.values[move.defs[0]].file;
  });
  if (!lost) return false;
  remove(function, lost);
  for (Instruction* instruction : instructions(function)) {
    instruction->for_each_use([&](ValueId& id) {
      if (id == lost->defs[0]) id = lost->src[0].value;
    });
  }
  return true;
}

// A phi emits nothing, so the fault is in the copies that bring it its sources.
bool swapped_phi_sources(const std::any& ir, Random& random) {
  const Function& function = function_in(ir);
  const std::vector<Instruction*> all = instructions(function);
  std::vector<bool> is_phi_source(function.values.size());
  for (Instruction* phi : all)
    if (phi->op == Op::phi) phi->for_each_use([&](ValueId id) { is_phi_source[id] = true; });
  const auto feeds_phi = [&](const Instruction& move) {
    return move.op == Op::mov && is_phi_source[move.defs[0]] &&
           function.values[move.defs[0]].file == File::gpr;
  };
  const Instruction* first = pick_where(all, random, feeds_phi);
  const Instruction* second =
      !first ? nullptr : pick_near(all, first, random, [&](const Instruction& move) {
        return feeds_phi(move) && move.src[0] != first->src[0];
      });
  if (second) std::swap(first->src[0], second->src[0]);
  return second;
}

bool drop_wait(std::string_view target, std::vector<uint8_t>& code, Random& random) {
  const Chip chip = target == "sm75" ? Chip::sm75 : target == "sm86" ? Chip::sm86 : Chip::sm90;
  std::vector<Inst> program = decode_program(chip, code);
  const bool shortens = random.one_in(2);
  Inst* inst = pick_where(pointers_to(program), random, [&](const Inst& candidate) {
    return shortens ? candidate.control.stall > 1 : candidate.control.wait_mask != 0;
  });
  if (!inst) return false;
  Control& control = inst->control;
  if (shortens)
    control.stall = 1 + random.below(control.stall - 1);
  else
    control.wait_mask &= control.wait_mask - 1;
  code = encode_program(chip, program);
  return true;
}

}  // namespace

Backend nouveau_faults() {
  return {"nouveau",
          "nv_allocate",
          {{"wrong register", wrong_register},
           {"overlapping live ranges", overlap},
           {"lost spill or fill", lost_spill},
           {"lost copy", lost_copy},
           {"swapped phi sources", swapped_phi_sources},
           {"dropped wait", nullptr, drop_wait},
           {"bad region", bad_region}}};
}

}  // namespace caprock::check::faults
