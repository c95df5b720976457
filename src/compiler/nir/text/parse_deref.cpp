// Dereferences, as single instructions and as whole paths.

#include <algorithm>

#include "compiler/nir/text/parser.h"

namespace caprock::nir::text {

// The mode and type are those that follow from the parent. Where none do, any will serve: the
// validator reports the chain.
Deref* BodyParser::make_deref(DerefKind kind, const Operands& operands) {
  auto* deref = function_.make_instr<Deref>(operands.size(), 1, 32);
  deref->deref_kind = kind;
  deref->type = scalar_type(BaseType::uint, 32);
  const Def* pointer = operands.empty() ? nullptr : operands[0].def;
  if (const Deref* parent = pointer ? pointer->as<Deref>() : nullptr) {
    deref->mode = parent->mode;
    deref->bit_size = parent->bit_size;
    if (kind == DerefKind::ptr_as_array) deref->type = parent->type;
    if (kind == DerefKind::array && parent->type->element) deref->type = parent->type->element;
  }
  for (size_t i = 0; i < operands.size(); ++i) bind(deref->src[i], operands[i]);
  return append(deref);
}

Deref* BodyParser::parse_variable_reference() {
  const Token start = lexer_.peek();
  const bool is_unnamed = context_.is_mesa && lexer_.at("(");
  const Name name = is_unnamed ? Name() : context_.read_name("a variable's name");
  auto found = context_.locals.find(name.key);
  if (found == context_.locals.end()) {
    found = context_.globals.find(name.key);
    if (found == context_.globals.end())
      Lexer::fail_at(start, "unknown variable {}", quote_text(name.text));
  }
  return deref_of(found->second);
}

Deref* BodyParser::deref_of(Variable* variable) {
  Deref* deref = make_deref(DerefKind::var, {});
  deref->var = variable;
  deref->mode = deref->var->mode;
  deref->type = deref->var->type;
  return deref;
}

Deref* BodyParser::parse_field(const Operand& parent) {
  const Deref* of = parent.def ? parent.def->as<Deref>() : nullptr;
  if (context_.is_mesa) {
    // Mesa's dumps do not declare members, so all that is known of one is the type after it.
    lexer_.expect_word("a member", "");
    return make_deref(DerefKind::cast, {parent});
  }
  const std::span<const StructField> fields = of ? of->type->fields : std::span<StructField>();
  uint32_t field = 0;
  if (lexer_.at(TokenKind::number)) {
    field = lexer_.expect_digits("a member", UINT32_MAX);
  } else {
    const std::string_view name = lexer_.expect_identifier("a member");
    field = std::ranges::find(fields, name, &StructField::name) - fields.begin();
  }
  Deref* deref = make_deref(DerefKind::struct_, {parent});
  deref->field = field;
  if (field < fields.size()) deref->type = fields[field].type;
  return deref;
}

// After `&`: a variable, `%p` or `(*%p)`, then `[index]`, `.member` and `->member`.
Deref* BodyParser::parse_path(DerefKind last_kind) {
  const Token start = lexer_.peek();
  Operand parent{.where = start};
  Deref* deref = nullptr;
  const bool is_dereferenced = last_kind != DerefKind::var && lexer_.accept("(*");
  if (lexer_.accept("%")) {
    parent.name = lexer_.next().text;
    if (const auto found = values_.find(parent.name); found != values_.end())
      parent.def = found->second;
    skip_shown_value();
    if (is_dereferenced) lexer_.expect(")");
  } else {
    parent.def = deref = parse_variable_reference();
  }

  while (last_kind != DerefKind::var) {
    if (lexer_.accept("[")) {
      if (lexer_.at("&")) lexer_.fail_expected("an index");
      const Operand index = parse_operand();
      lexer_.expect("]");
      deref = make_deref(last_kind == DerefKind::ptr_as_array ? last_kind : DerefKind::array,
                         {parent, index});
    } else if (lexer_.accept("->") || lexer_.accept(".")) {
      deref = parse_field(parent);
    } else {
      break;
    }
    parent = operand_of(deref);
  }
  if (!deref) lexer_.fail_expected("'[' or '->'");
  return deref;
}

Deref* BodyParser::parse_cast() {
  const Type* type = nullptr;
  if (lexer_.accept("(")) {
    type = parse_type(context_);
    lexer_.expect("*");
    lexer_.expect(")");
  }
  Deref* deref = make_deref(DerefKind::cast, {parse_operand()});
  if (type) deref->type = type;
  return deref;
}

Instr* BodyParser::parse_deref(DerefKind kind, Size size) {
  const Token start = lexer_.peek();
  if (kind != DerefKind::cast) lexer_.expect("&");
  Deref* deref = kind == DerefKind::cast ? parse_cast() : parse_path(kind);
  if (deref->deref_kind != kind && !context_.is_mesa)
    Lexer::fail_at(start, "this path is a {}", kDerefNames(deref->deref_kind));

  if (!at_indices() && lexer_.accept("(")) {
    const auto mode = static_cast<VarMode>(parse_spelled(context_, kModeNames, "a mode"));
    if (!context_.is_mesa || mode != VarMode::none) deref->mode = mode;
    // An equal type may have another layout; the one that follows from the parent is right.
    const Type* type = parse_type(context_);
    if (deref->deref_kind == DerefKind::cast || !same_type(type, deref->type)) deref->type = type;
    lexer_.expect(")");
  }
  if (kind == DerefKind::cast && lexer_.accept("(")) {
    do {
      const Token key = lexer_.next();
      lexer_.expect("=");
      const uint32_t value = context_.read_u32("a number");
      if (key.text == "ptr_stride") {
        deref->ptr_stride = value;
      } else if (key.text == "align_mul") {
        deref->align_mul = value;
      } else if (key.text != "align_offset") {
        Lexer::fail_at(key, "expected ptr_stride or align_mul");
      }
    } while (lexer_.accept(","));
    lexer_.expect(")");
  }
  deref->num_components = std::max(size.components, 1U);
  deref->bit_size = size.bits && !context_.is_mesa   ? size.bits
                    : deref->mode == VarMode::global ? 64
                                                     : 32;
  return deref;
}

}  // namespace caprock::nir::text
