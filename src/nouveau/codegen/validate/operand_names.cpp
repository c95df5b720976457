// nv.ra-value, between the function before allocation and after it. Allocation adds and removes
// moves, so a value goes by what computed it.
#ifndef NDEBUG

#include <vector>

#include "nouveau/codegen/validate/report.h"
#include "nouveau/codegen/validate/validate.h"

namespace caprock::nouveau::validator {
namespace {

using backend::OperandNames;

bool is_move(const Instruction& instruction) {
  return instruction.op == Op::mov && !instruction.is_guarded();
}

class Origins {
 public:
  explicit Origins(const Function& function) : names_(function.values.size()) {
    for (ValueId in : function.ins) names_[in] = OperandNames::name_of(nullptr, in);
    for (const BasicBlock* block : function.blocks) {
      for (const Instruction& instruction : block->code) {
        for (uint32_t i = 0; i < instruction.defs.size(); ++i)
          names_[instruction.defs[i]] = is_move(instruction)
                                            ? of(instruction.src[0])
                                            : OperandNames::name_of(&instruction, i);
      }
    }
  }

  uint64_t of(ValueId id) const { return id == kNoValue ? 0 : names_[id]; }

  uint64_t of(const Operand& operand) const {
    const uint64_t plain =
        is_register(operand.file)
            ? of(operand.value)
            : OperandNames::name_of({static_cast<uint64_t>(operand.file), operand.index,
                                     operand.bits, of(operand.value),
                                     operand.is_immediate() ? operand.second : of(operand.second)});
    if (operand.modifiers == Modifier::none) return plain;
    return OperandNames::name_of({plain, static_cast<uint64_t>(operand.modifiers)});
  }

 private:
  std::vector<uint64_t> names_;
};

}  // namespace

OperandNames operand_names(const Function& function) {
  const Origins origins(function);
  OperandNames names;
  for (const BasicBlock* block : function.blocks) {
    for (const Instruction& instruction : block->code) {
      if (is_move(instruction)) continue;
      for (const Operand& source : instruction.sources())
        names.add(&instruction, origins.of(source));
      names.add(&instruction, origins.of(instruction.guard));
    }
  }
  return names;
}

Findings validate_against(const OperandNames& before, const Function& function) {
  Report report(function);
  for (const OperandNames::Change& change : before.changes_in(operand_names(function)))
    report.add("nv.ra-value", *static_cast<const Instruction*>(change.instruction), change.message);
  return std::move(report.findings);
}

}  // namespace caprock::nouveau::validator

#endif
