// Operations that Mesa's dumps have and our IR lacks.

#include <algorithm>

#include "compiler/nir/text/parser.h"

namespace caprock::nir::text {

Instr* BodyParser::make_opaque(OpaqueOperation operation, const Operands& operands, Size size) {
  std::vector<OpaqueOperation>& operations = context_.shader->opaque_operations;
  auto* opaque = function_.make_instr<Intrinsic>(operands.size(), size.components, size.bits);
  opaque->op = IntrinsicOp::opaque;
  opaque->set_param_idx(operations.size());
  operations.push_back(std::move(operation));
  for (size_t i = 0; i < operands.size(); ++i) bind(opaque->src[i], operands[i]);
  return append(opaque);
}

Instr* BodyParser::parse_opaque_intrinsic(std::string_view name, Size size, bool has_result) {
  const Operands operands = parse_intrinsic_operands();
  std::string_view attributes = lexer_.at("(") ? lexer_.rest_of_line() : "";
  attributes = attributes.substr(0, attributes.find("//"));
  attributes = attributes.substr(0, attributes.find_last_not_of(' ') + 1);
  if (has_result && !size.bits) size = {1, 32};
  return make_opaque({std::string(name), std::string(attributes)}, operands, size);
}

// Late in Mesa's pipeline, truth values are 32 bits wide: 0 or ~0.
Operand BodyParser::as_condition(const Operand& operand) {
  if (!context_.is_mesa || operand.size().bits != 32) return operand;
  return operand_of(
      make_alu(Op::ine, {operand, operand_of(append(function_.make_const(1, 32)))}, {}));
}

Instr* BodyParser::parse_mesa_alu(std::string_view name, Size size) {
  if (name == "amul") return parse_alu(Op::imul, size);

  // Comparisons and selections keep their meaning, so that loops can still be counted.
  const std::optional<Op> narrow =
      name.ends_with("32") ? op_from_name(name.substr(0, name.size() - 2)) : std::nullopt;
  if (narrow && op_info(*narrow).output_type.base == BaseType::bool_) {
    Instr* truth = parse_alu(*narrow, {size.components, 1});
    return make_alu(Op::ineg, {operand_of(make_alu(Op::b2i32, {operand_of(truth)}, {}))}, {});
  }
  const bool exact = lexer_.accept("!");
  Operands operands = parse_operands();
  if (name != "b32csel" || operands.empty())
    return make_opaque({std::string(name), ""}, operands, size);
  operands[0] = as_condition(operands[0]);
  Alu* select = make_alu(Op::bcsel, operands, size);
  select->exact = exact;
  return select;
}

}  // namespace caprock::nir::text
