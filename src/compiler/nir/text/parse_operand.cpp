// Sources: values, swizzles and literals.

#include <algorithm>
#include <bit>
#include <charconv>

#include "compiler/nir/text/parser.h"
#include "util/bits.h"
#include "util/half.h"

namespace caprock::nir::text {
namespace {

bool is_literal_word(std::string_view word) {
  return word == "true" || word == "false" || word == "inf" || word == "nan" || word == "undef";
}

bool is_truth(const Literal& literal) {
  return literal.token.text == "true" || literal.token.text == "false";
}

uint64_t float_bits(const Literal& literal, unsigned bit_size) {
  const std::string_view text = literal.token.text;
  double value = 0;
  const std::from_chars_result read = std::from_chars(text.begin(), text.end(), value);
  if (read.ec != std::errc() || read.ptr != text.end())
    Lexer::fail_at(literal.token, "'{}' is not a number", text.substr(0, 40));
  if (literal.negative) value = -value;
  if (bit_size == 16) return to_half(value);
  if (bit_size == 32) return std::bit_cast<uint32_t>(static_cast<float>(value));
  if (bit_size != 64) Lexer::fail_at(literal.token, "there are no {}-bit floats", bit_size);
  return std::bit_cast<uint64_t>(value);
}

uint64_t literal_bits(const Literal& literal, unsigned bit_size, bool is_float) {
  const std::string_view text = literal.token.text;
  if (is_truth(literal)) return text == "true" ? low_bits(bit_size) : 0;
  const std::optional<uint64_t> integer = parse_unsigned(text);
  if (!integer || (is_float && !text.starts_with("0x"))) return float_bits(literal, bit_size);
  if (*integer > low_bits(bit_size))
    Lexer::fail_at(literal.token, "{} does not fit {} bits", text, bit_size);
  return (literal.negative ? 0 - *integer : *integer) & low_bits(bit_size);
}

}  // namespace

Size Operand::size() const {
  if (is_literal()) {
    return {literals.size() > 1 ? static_cast<unsigned>(literals.size()) : 0,
            !literal_bits && is_truth(literals[0]) ? 1 : literal_bits};
  }
  if (!def) return {swizzle_length, 0};
  return {swizzle_length ? swizzle_length : def->num_components, def->bit_size};
}

Operand BodyParser::operand_of(Def* def) { return {.def = def}; }

Literal BodyParser::parse_literal() {
  const bool negative = lexer_.accept("-");
  if (!lexer_.at(TokenKind::number) && !is_literal_word(lexer_.peek().text))
    lexer_.fail_expected("a value");
  return {lexer_.next(), negative};
}

Operand BodyParser::parse_operand() {
  Operand operand{.where = lexer_.peek()};
  if (lexer_.accept("&")) {
    operand.def = parse_path(DerefKind::array);
  } else if (lexer_.accept("%")) {
    if (!lexer_.at(TokenKind::identifier) && !lexer_.at(TokenKind::number))
      lexer_.fail_expected("a value's name");
    operand.name = lexer_.next().text;
    if (const auto found = values_.find(operand.name); found != values_.end())
      operand.def = found->second;
    skip_shown_value();
    if (lexer_.accept(".")) parse_swizzle(operand);
    skip_shown_value();
  } else {
    const bool is_vector = lexer_.accept("(");
    do {
      if (operand.literals.size() == kMaxComponents)
        lexer_.fail("a value has at most {} components", kMaxComponents);
      operand.literals.push_back(parse_literal());
    } while (is_vector && lexer_.accept(","));
    if (is_vector) lexer_.expect(")");
    if (lexer_.accept(":")) operand.literal_bits = lexer_.expect_signed("a width", 1, 64);
  }
  return operand;
}

Operands BodyParser::parse_operands() {
  Operands operands;
  if (at_statement_end() || lexer_.at(")")) return operands;
  do {
    operands.push_back(parse_operand());
  } while (lexer_.accept(","));
  return operands;
}

void BodyParser::parse_swizzle(Operand& operand) {
  const std::string_view letters = lexer_.peek().text;
  if (!lexer_.at(TokenKind::identifier) || letters.size() > kMaxComponents)
    lexer_.fail_expected("a swizzle");
  for (const char letter : letters) {
    const std::optional<unsigned> component = component_of_letter(letter);
    if (!component) lexer_.fail_expected("a swizzle");
    operand.swizzle.set(operand.swizzle_length++, *component);
  }
  lexer_.next();
}

// The printer shows a constant's value after each use, as in `%5 (0x3)`.
void BodyParser::skip_shown_value() {
  if (!lexer_.at("(")) return;
  Lexer ahead = lexer_;
  ahead.next();
  if (!ahead.at(TokenKind::number) && !ahead.at("-") && !ahead.at("+") &&
      !is_literal_word(ahead.peek().text))
    return;
  lexer_ = ahead;
  do {
    context_.skip_item();
  } while (lexer_.accept(","));
  lexer_.expect(")");
}

Instr* BodyParser::make_literal(const Operand& operand, Size size, bool is_float) {
  const Size own = operand.size();
  const unsigned components = own.components ? own.components : std::max(size.components, 1U);
  const unsigned bit_size = own.bits ? own.bits : size.bits ? size.bits : 32;
  if (operand.literals[0].token.text == "undef")
    return function_.make_instr<Undef>(0, components, bit_size);
  LoadConst* constant = function_.make_const(components, bit_size);
  for (unsigned i = 0; i < components; ++i)
    constant->value[i] = literal_bits(operand.literals[own.components ? i : 0], bit_size, is_float);
  return constant;
}

void BodyParser::bind_unswizzled(Src& src, const Operand& operand, Size wanted, bool is_float) {
  if (operand.is_literal()) {
    src.set(append(make_literal(operand, wanted, is_float)));
  } else if (operand.def) {
    src.set(operand.def);
  } else {
    forward_uses_.push_back({&src, operand.where, operand.name});
  }
}

void BodyParser::bind(Src& src, const Operand& operand, Size wanted, bool is_float) {
  if (!operand.swizzle_length) return bind_unswizzled(src, operand, wanted, is_float);
  src.set(make_alu(Op::mov, {operand}, {}));
}

}  // namespace caprock::nir::text
