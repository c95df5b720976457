// An instruction's result, and the operations with a simple form: ALU, constants, phis and calls.

#include <algorithm>

#include "compiler/nir/text/parser.h"
#include "compiler/nir/validate/rule_ids.h"

namespace caprock::nir::text {
namespace {

// What an ALU instruction's operands tell of its size, where `size` does not.
struct AluSize {
  AluSize(const OpInfo& info, const Operands& operands, Size size) : result(size) {
    unsigned widest = 1;
    for (size_t i = 0; i < std::min<size_t>(operands.size(), info.num_inputs); ++i) {
      const Size own = operands[i].size();
      if (!info.input_sizes[i]) widest = std::max(widest, own.components);
      if (!info.input_types[i].bit_size && !unsized_bits) unsized_bits = own.bits;
    }
    if (!unsized_bits) unsized_bits = size.bits && !info.output_type.bit_size ? size.bits : 32;
    if (!result.components) result.components = info.output_size ? info.output_size : widest;
    if (!result.bits)
      result.bits = info.output_type.bit_size ? info.output_type.bit_size : unsized_bits;
  }

  Size result;
  unsigned unsized_bits = 0;
};

}  // namespace

void BodyParser::place(Instr* instr, Cursor at) {
  instr->line = source_line_;
  insert_instr(at, instr);
  context_.text_lines.emplace_back(instr, statement_line_);
}

void BodyParser::parse_instr(bool divergent) {
  const Size size = lexer_.at(TokenKind::number) ? context_.read_size() : Size();
  Token name;
  if (size.bits || lexer_.at("%")) {
    lexer_.expect("%");
    if (!lexer_.at(TokenKind::identifier) && !lexer_.at(TokenKind::number))
      lexer_.fail_expected("a value's name");
    name = lexer_.next();
    lexer_.expect("=");
  }

  const Token start = lexer_.peek();
  Instr* instr = parse_operation(size, !name.text.empty());
  if (name.text.empty()) {
    if (instr->has_def()) Lexer::fail_at(start, "this has a result: start the line with '%name ='");
    return;
  }
  if (!instr->has_def()) Lexer::fail_at(start, "this has no result to name");
  instr->divergent = divergent && (has_divergence_ || instr->kind != InstrKind::load_const);
  if (!values_.emplace(name.text, instr).second) {
    context_.add_finding(rule::kSsaDominance, name.line,
                         fmt::format("%{} has more than one definition", name.text));
  }
}

Instr* BodyParser::parse_operation(Size size, bool has_result) {
  if (lexer_.at("(") || kTexOpNames.find(lexer_.peek().text)) return parse_tex(size);
  const bool is_intrinsic = lexer_.accept("@");
  const bool is_opaque = is_intrinsic && lexer_.accept("?");
  const Token start = lexer_.peek();
  const std::string_view name = lexer_.expect_identifier("an operation");
  if (is_opaque) return parse_opaque_intrinsic(name, size, has_result);

  if (!is_intrinsic) {
    if (const std::optional<Op> op = op_from_name(name)) return parse_alu(*op, size);
    if (name == "load_const") return parse_load_const(size);
    if (name == "phi") return parse_phi(size);
    if (name == "call") return parse_call();
    if (name == "undefined" || name == "undef") {
      return append(function_.make_instr<Undef>(0, std::max(size.components, 1U),
                                                size.bits ? size.bits : 32));
    }
    if (const std::optional<uint32_t> kind = kDerefNames.find(name))
      return parse_deref(static_cast<DerefKind>(*kind), size);
    if (const std::optional<uint32_t> kind = kJumpNames.find(name)) {
      auto* jump = function_.make_instr<Jump>(0);
      jump->jump = static_cast<JumpKind>(*kind);
      return append(jump);
    }
    if (context_.is_mesa && size.bits) return parse_mesa_alu(name, size);
  }
  const std::optional<IntrinsicOp> op = intrinsic_from_name(name);
  if (op && *op != IntrinsicOp::opaque) return parse_intrinsic(*op, size, has_result);
  if (context_.is_mesa && is_intrinsic) {
    const bool is_register = name.ends_with("_reg") || name.ends_with("_reg_indirect");
    return is_register ? parse_register_operation(name, size)
                       : parse_opaque_intrinsic(name, size, has_result);
  }
  Lexer::fail_at(start, "unknown {} '{}'", is_intrinsic ? "intrinsic" : "operation",
                 name.substr(0, 40));
}

Instr* BodyParser::parse_alu(Op op, Size size) {
  const bool exact = lexer_.accept("!");
  const auto accept_suffix = [this](std::string_view suffix) {
    return lexer_.at(".") && context_.is_followed_by(suffix) && lexer_.accept(".") &&
           lexer_.accept(suffix);
  };
  const bool no_signed_wrap = accept_suffix("nsw");
  const bool no_unsigned_wrap = accept_suffix("nuw");
  Operands operands = parse_operands();
  if (!operands.empty() && op_info(op).input_types[0].base == BaseType::bool_)
    operands[0] = as_condition(operands[0]);
  Alu* alu = make_alu(op, operands, size);
  alu->exact = exact;
  alu->no_signed_wrap = no_signed_wrap;
  alu->no_unsigned_wrap = no_unsigned_wrap;
  return alu;
}

Alu* BodyParser::make_alu(Op op, const Operands& operands, Size size) {
  const OpInfo& info = op_info(op);
  const AluSize sizes(info, operands, size);
  Alu* alu = function_.make_instr<Alu>(operands.size(), sizes.result.components, sizes.result.bits);
  alu->op = op;
  for (unsigned i = 0; i < operands.size(); ++i) {
    const Operand& operand = operands[i];
    const AluType type = i < info.num_inputs ? info.input_types[i] : AluType{};
    const unsigned wanted = i < info.num_inputs ? alu->src_components(i) : 1;
    bind_unswizzled(alu->src[i], operand, {1, type.bit_size ? type.bit_size : sizes.unsized_bits},
                    type.base == BaseType::float_);

    const unsigned given =
        operand.is_literal() ? operand.literals.size() : operand.size().components;
    const bool repeats = given == 1 && (operand.is_literal() || !size.components);
    alu->src[i].swizzle = repeats ? Swizzle::splat(operand.swizzle[0]) : operand.swizzle;
    // The validator sees a source that is too short. The rest is lost in the IR.
    if (!repeats && i < info.num_inputs &&
        (operand.swizzle_length ? given != wanted : given > wanted)) {
      context_.add_finding(rule::kAluType, statement_line_,
                           fmt::format("source {} has {} components where {} takes {}", i, given,
                                       info.name, wanted));
    }
  }
  return append(alu);
}

Instr* BodyParser::parse_load_const(Size size) {
  Operand operand{.where = lexer_.peek()};
  const bool has_parentheses = lexer_.accept("(");
  do {
    operand.literals.push_back(parse_literal());
  } while (operand.literals.size() < kMaxComponents && lexer_.accept(","));
  // Other readings of the same bits follow an equals sign.
  if (has_parentheses && lexer_.at("=")) context_.skip_item();
  if (has_parentheses) lexer_.expect(")");
  if (lexer_.at("=")) lexer_.rest_of_line();
  operand.literal_bits = lexer_.accept(":") ? lexer_.expect_signed("a width", 1, 64) : size.bits;

  if (size.components && operand.literals.size() > 1 && operand.literals.size() != size.components)
    Lexer::fail_at(operand.where, "expected {} components", size.components);
  return append(make_literal(operand, size, false));
}

Instr* BodyParser::parse_phi(Size size) {
  PendingPhi pending{};
  while (!at_statement_end()) {
    if (!pending.operands.empty()) lexer_.expect(",");
    if (lexer_.at(TokenKind::identifier) && !lexer_.at("undef") && context_.is_followed_by(":")) {
      pending.labels.push_back(lexer_.next());
      lexer_.next();
    }
    if (lexer_.at("&")) lexer_.fail_expected("a value");
    const Operand& operand = pending.operands.emplace_back(parse_operand());
    if (operand.swizzle_length) Lexer::fail_at(operand.where, "a phi's source has no swizzle");
    if (!size.components) size.components = operand.size().components;
    if (!size.bits) size.bits = operand.size().bits;
  }
  if (!pending.labels.empty() && pending.labels.size() != pending.operands.size())
    lexer_.fail("name the block of every source of a phi, or of none");

  Phi* phi = function_.make_instr<Phi>(pending.operands.size(), std::max(size.components, 1U),
                                       size.bits ? size.bits : 32);
  phi->capacity = std::exchange(phi->num_srcs, 0);
  pending.phi = phi;
  phis_.push_back(std::move(pending));
  return append(phi);
}

Instr* BodyParser::parse_call() {
  Function* callee = context_.find_or_add_function(context_.read_name("a function's name"));
  const Operands operands = parse_operands();
  Call* call = function_.make_instr<Call>(operands.size());
  call->callee = callee;
  for (size_t i = 0; i < operands.size(); ++i) {
    const Parameter param = i < callee->params.size() ? callee->params[i] : Parameter();
    bind(call->src[i], operands[i], {param.num_components, param.bit_size});
  }
  return append(call);
}

}  // namespace caprock::nir::text
