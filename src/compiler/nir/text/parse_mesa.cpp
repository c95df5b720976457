// Operations that Mesa's dumps have and our IR lacks.

#include <bit>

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

Instr* BodyParser::widen_truth(Instr* truth) {
  return make_alu(Op::ineg, {operand_of(make_alu(Op::b2i32, {operand_of(truth)}, {}))}, {});
}

// Out of SSA, Mesa keeps values in registers. As local variables they can become values again.
Instr* BodyParser::parse_register_operation(std::string_view name, Size size) {
  const Token start = lexer_.peek();
  const Operands operands = parse_intrinsic_operands();
  std::unordered_map<std::string_view, uint32_t> indices;
  lexer_.expect("(");
  do {
    const std::string_view key = lexer_.expect_identifier("an index");
    lexer_.expect("=");
    indices[key] = parse_index_value(key == "wrmask" ? Index::write_mask : Index::base);
  } while (lexer_.accept(","));
  lexer_.expect(")");

  if (name == "decl_reg") {
    const uint32_t bits = indices["bit_size"];
    const uint32_t components = indices["num_components"];
    if (!std::has_single_bit(bits) || bits > 64 || !components || components > kMaxComponents)
      Lexer::fail_at(start, "no register has this size");
    const Type* type = vector_type(bits == 1 ? BaseType::bool_ : BaseType::uint, bits, components);
    if (const uint32_t length = indices["num_array_elems"])
      type = array_type(function_.arena(), type, length);
    return deref_of(
        context_.shader->add_variable(VarMode::function_temp, type, "register", &function_));
  }

  const bool stores = name.starts_with("store");
  const bool is_indirect = name.ends_with("indirect");
  Deref* place = operands.size() == 1U + stores + is_indirect && operands[stores].def
                     ? operands[stores].def->as<Deref>()
                     : nullptr;
  if (!place) Lexer::fail_at(start, "these are not the sources of {}", name);
  if (place->type->kind == TypeKind::array) {
    LoadConst* base = append(function_.make_const(1, 32));
    base->value[0] = indices["base"];
    Def* index = base;
    if (is_indirect) index = make_alu(Op::iadd, {operands.back(), operand_of(base)}, {});
    place = make_deref(DerefKind::array, {operand_of(place), operand_of(index)});
  }
  auto* access = function_.make_instr<Intrinsic>(1 + stores, size.components, size.bits);
  access->op = stores ? IntrinsicOp::store_deref : IntrinsicOp::load_deref;
  access->src[0].set(place);
  if (stores) {
    bind(access->src[1], operands[0]);
    access->set_write_mask(indices["wrmask"]);
  }
  return append(access);
}

Instr* BodyParser::parse_mesa_alu(std::string_view name, Size size) {
  if (name == "amul") return parse_alu(Op::imul, size);

  // Comparisons and selections keep their meaning, so that loops can still be counted.
  const std::optional<Op> narrow =
      name.ends_with("32") ? op_from_name(name.substr(0, name.size() - 2)) : std::nullopt;
  if (narrow && op_info(*narrow).output_type.base == BaseType::bool_) {
    return widen_truth(parse_alu(*narrow, {size.components, 1}));
  }
  if (name == "b32csel") return parse_alu(Op::bcsel, size);
  lexer_.accept("!");
  return make_opaque({std::string(name), ""}, parse_operands(), size);
}

}  // namespace caprock::nir::text
