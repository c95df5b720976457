// brw.ra-value, between the shader before allocation and after it.
#include "intel/compiler/validate/report.h"
#include "intel/compiler/validate/validate.h"

#ifndef NDEBUG

namespace caprock::brw::validator {
namespace {

uint64_t name_of(const Reg& reg) {
  const bool is_named = reg.value != Reg::kNoValue;
  return backend::OperandNames::name_of(
      {static_cast<uint64_t>(is_named ? File::vgrf : reg.file), is_named ? reg.value : reg.nr,
       is_named ? reg.value_offset : reg.offset, reg.offset % 4U, static_cast<uint64_t>(reg.type),
       reg.stride, reg.width, reg.vstride, reg.negate, reg.abs});
}

}  // namespace

backend::OperandNames operand_names(const Shader& shader) {
  backend::OperandNames names;
  for (const Inst* inst : shader.insts) {
    for (const Reg& src : inst->srcs()) names.add(inst, name_of(src));
    names.add(inst, name_of(inst->dst));
  }
  return names;
}

Findings validate_against(const backend::OperandNames& before, const Shader& shader) {
  Report report(shader);
  for (const backend::OperandNames::Change& change : before.changes_in(operand_names(shader)))
    report.add("brw.ra-value", static_cast<const Inst*>(change.instruction), change.message);
  return std::move(report.findings);
}

}  // namespace caprock::brw::validator

#endif
