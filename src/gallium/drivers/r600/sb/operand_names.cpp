// sb.src-value and sb.phi-src, between the shader before allocation and after it. Allocation adds
// and removes copies, so a value goes by what computed it.

#include "gallium/drivers/r600/sb/validate.h"

#ifndef NDEBUG

#include <vector>

namespace caprock::r600::sb::validator {
namespace {

using backend::OperandNames;

bool only_moves(const Instr& instr) {
  return instr.is_copy() || instr.kind == InstrKind::spill || instr.kind == InstrKind::reload;
}

template <class Visit>
void for_each_instr(const Shader& shader, Visit visit) {
  for (const Block* block : shader.blocks)
    for (const IntrusiveList<Instr>* list : {&block->phis, &block->instrs})
      for (const Instr& instr : *list) visit(instr);
}

class Origins {
 public:
  explicit Origins(const Shader& shader) : names_(shader.values.size()) {
    for (ValueId input : shader.inputs) names_[input] = OperandNames::name_of(nullptr, input);
    for_each_instr(shader, [&](const Instr& instr) {
      for (uint32_t i = 0; i < instr.num_dsts; ++i)
        if (instr.dst[i] != kNoValue)
          names_[instr.dst[i]] =
              only_moves(instr) ? of(instr.src[0]) : OperandNames::name_of(&instr, i);
    });
  }

  uint64_t of(const Operand& operand) const {
    const uint64_t plain =
        operand.is_value()
            ? names_[operand.id]
            : OperandNames::name_of({static_cast<uint64_t>(operand.kind), operand.id});
    return operand.has_modifiers() ? OperandNames::name_of({plain, operand.neg, operand.abs})
                                   : plain;
  }

 private:
  std::vector<uint64_t> names_;
};

}  // namespace

OperandNames operand_names(const Shader& shader) {
  const Origins origins(shader);
  OperandNames names;
  for_each_instr(shader, [&](const Instr& instr) {
    if (only_moves(instr)) return;
    for (const Operand& source : instr.srcs()) names.add(&instr, origins.of(source));
    names.add(&instr, origins.of(instr.dst_element));
  });
  return names;
}

Findings validate_against(const OperandNames& before, const Shader& shader) {
  Findings findings;
  for (const OperandNames::Change& change : before.changes_in(operand_names(shader))) {
    const Instr& instr = *static_cast<const Instr*>(change.instruction);
    findings.push_back(make_finding(
        shader, instr.kind == InstrKind::phi ? kRulePhiSrc : kRuleSrcValue, instr, change.message));
  }
  return findings;
}

}  // namespace caprock::r600::sb::validator

#endif
