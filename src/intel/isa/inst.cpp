#include "intel/isa/inst.h"

#include "intel/isa/eu_isa.h"

namespace caprock::intel {

Form form_of(Opcode opcode) { return eu::opcode_info(opcode).form; }

unsigned source_count(const Inst& inst) {
  switch (form_of(inst.opcode)) {
    case Form::sync:
    case Form::unary: return 1;
    case Form::math: return inst.math >= MathFunction::invm ? 2 : 1;
    case Form::binary:
    case Form::send: return 2;
    case Form::ternary: return 3;
    default: return 0;
  }
}

unsigned dpas_operand_bytes(const Inst& inst, unsigned source) {
  const Systolic& systolic = inst.systolic;
  if (source == 1) return systolic.weight_bytes(inst.exec_size);
  // Each of two fused threads gives half of dpasw's rows.
  const unsigned rows = inst.opcode == Opcode::dpasw ? (systolic.repeat + 1) / 2 : systolic.repeat;
  if (source == 2) return rows * systolic.row_bytes();
  return systolic.repeat * inst.exec_size * type_bytes((source == 0 ? inst.src[0] : inst.dst).type);
}

std::string_view name_of(Precision precision) { return eu::precision_info(precision).name; }
std::string_view name_of(Opcode opcode) { return eu::opcode_info(opcode).name; }
std::string_view name_of(Type type) { return eu::register_type_info(type).name; }
std::string_view name_of(Predicate predicate) { return eu::predicate_info(predicate).name; }
std::string_view name_of(CondMod cond_mod) { return eu::cond_mod_info(cond_mod).name; }
std::string_view name_of(MathFunction function) { return eu::math_info(function).name; }
std::string_view name_of(SyncFunction function) { return eu::sync_info(function).name; }
std::string_view name_of(Sfid sfid) { return eu::sfid_info(sfid).name; }

}  // namespace caprock::intel
