#include "intel/isa/inst.h"

#include "intel/isa/eu_isa.h"

namespace caprock::intel {

Form form_of(Opcode opcode) { return eu::opcode_info(opcode).form; }

unsigned source_count(const Inst& inst) {
  switch (form_of(inst.opcode)) {
    case Form::sync:
    case Form::unary: return 1;
    case Form::math: return inst.math >= MathFunction::fdiv ? 2 : 1;
    case Form::binary:
    case Form::send: return 2;
    case Form::ternary: return 3;
    default: return 0;
  }
}

std::string_view name_of(Opcode opcode) { return eu::opcode_info(opcode).name; }
std::string_view name_of(Type type) { return eu::register_type_info(type).name; }
std::string_view name_of(Predicate predicate) { return eu::predicate_info(predicate).name; }
std::string_view name_of(CondMod cond_mod) { return eu::cond_mod_info(cond_mod).name; }
std::string_view name_of(MathFunction function) { return eu::math_info(function).name; }
std::string_view name_of(SyncFunction function) { return eu::sync_info(function).name; }
std::string_view name_of(Sfid sfid) { return eu::sfid_info(sfid).name; }

}  // namespace caprock::intel
