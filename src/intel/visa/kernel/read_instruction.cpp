#include <bit>

#include "intel/visa/kernel/reader.h"

namespace caprock::visa {

void Reader::read_statement() {
  Instruction instruction{.line = lexer_.line(), .column = lexer_.peek().column};
  const Token predicate = lexer_.peek();
  if (lexer_.at("(")) read_predicate(instruction);

  const Token start = lexer_.peek();
  const std::string_view word = lexer_.expect_word("an instruction", "(:/");
  if (instruction.predicate == kNoVariable && lexer_.accept(":"))
    return define_label(Op::label, start, word);
  if (word == "LOC" || word == "FILE") {
    lexer_.rest_of_line();
    return;
  }
  read_opcode(instruction, start, word);
  read_size(instruction);
  if (instruction.predicate != kNoVariable)
    check_predicate(instruction.predicate, predicate, instruction.lanes);

  operands_.clear();
  if (op_info(instruction.op).family == Family::lsc)
    read_lsc_operands(instruction);
  else
    read_operands(instruction);
  instruction.operands = kernel_.arena.copy(std::span<const Operand>(operands_));
  kernel_.instructions.push_back(instruction);
}

uint32_t Reader::label_number(std::string_view name) {
  const auto [entry, added] = labels_.emplace(name, kernel_.labels.size());
  if (added) {
    kernel_.labels.push_back(name);
    label_states_.emplace_back();
  }
  return entry->second;
}

void Reader::define_label(Op op, const Token& where, std::string_view name) {
  const uint32_t number = label_number(name);
  if (label_states_[number].defined) {
    // A subroutine's name is repeated as its first label.
    const Instruction& previous = kernel_.instructions.back();
    if (op == Op::label && previous.op == Op::function && previous.operands[0].value == number)
      return;
    Lexer::fail_at(where, "the label '{}' is defined twice", name);
  }
  label_states_[number].defined = true;
  const std::span<Operand> operands = kernel_.arena.make_array<Operand>(1);
  operands[0] = {.kind = OperandKind::label, .value = number};
  kernel_.instructions.push_back(
      {.op = op, .operands = operands, .line = where.line, .column = where.column});
}

void Reader::read_predicate(Instruction& instruction) {
  lexer_.expect("(");
  instruction.predicate_inverse = lexer_.accept("!");
  instruction.predicate = read_variable(VariableKind::predicate, "a predicate");
  if (lexer_.accept(".")) {
    const bool any = lexer_.accept("any");
    if (!any) lexer_.expect("all");
    instruction.predicate_control = any ? PredicateControl::any : PredicateControl::all;
  }
  lexer_.expect(")");
}

void Reader::read_opcode(Instruction& instruction, const Token& where, std::string_view word) {
  constexpr std::string_view kSaturate = ".sat";
  instruction.saturate = word.ends_with(kSaturate);
  if (instruction.saturate) word.remove_suffix(kSaturate.size());
  const std::string_view name = word.substr(0, word.find('.'));
  if (name.size() < word.size()) instruction.suffix = word.substr(name.size() + 1);

  const std::optional<Op> op = find_op(name);
  if (!op && is_unsupported_op(name)) unsupported(where, fmt::format("the vISA opcode '{}'", name));
  if (!op) Lexer::fail_at(where, "unknown opcode {}", quote_text(name.substr(0, 40)));
  instruction.op = *op;
  if (!instruction.suffix.empty() && !op_info(*op).has_suffix)
    Lexer::fail_at(where, "{} takes no '.{}'", name, instruction.suffix);
}

void Reader::read_size(Instruction& instruction) {
  const SizeSyntax syntax = op_info(instruction.op).size;
  Lanes& lanes = instruction.lanes;
  if (syntax == SizeSyntax::none) {
    lanes = Lanes::scalar();
    return;
  }
  const Token start = lexer_.peek();
  lexer_.expect("(");
  if (syntax == SizeSyntax::lanes && lexer_.at(TokenKind::identifier)) {
    std::string_view mask = lexer_.peek().text;
    lanes.no_mask = mask.ends_with("_NM");
    if (lanes.no_mask) mask.remove_suffix(3);
    if (mask.size() != 2 || mask[0] != 'M' || mask[1] < '1' || mask[1] > '8')
      lexer_.fail_expected("an execution mask, M1 to M8_NM");
    lanes.offset = 4 * (mask[1] - '1');
    lexer_.next();
    lexer_.expect(",");
  }
  lanes.size = lexer_.expect_unsigned("an execution size", 32);
  lexer_.expect(")");
  if (!std::has_single_bit(lanes.size)) Lexer::fail_at(start, "the size is not a power of two");
  if (lanes.offset % lanes.size)
    Lexer::fail_at(start, "{} channels cannot start at channel {}", lanes.size, lanes.offset);
}

void Reader::read_operands(const Instruction& instruction) {
  constexpr size_t kMaxOperands = 16;
  for (const char letter : op_info(instruction.op).operands) {
    if (letter != '*') {
      operands_.push_back(read_operand(letter, instruction));
      continue;
    }
    while (!lexer_.at_line_end() && operands_.size() < kMaxOperands)
      operands_.push_back(read_raw());
  }
}

Operand Reader::read_lsc_register() {
  const VariableId variable = read_variable(VariableKind::general, "a general variable");
  Operand operand{OperandKind::raw, kernel_.variables[variable].type};
  operand.variable = variable;
  if (lexer_.accept(".")) operand.offset = lexer_.expect_unsigned("an offset", room_[variable] - 1);
  return operand;
}

void Reader::read_lsc_address(LscAccess& access) {
  const Token start = lexer_.peek();
  if (!lexer_.at("[")) access.model = lexer_.expect_identifier("an address model");
  if (access.model == "bti" || access.model == "ss" || access.model == "bss") {
    lexer_.expect("(");
    if (lexer_.at(TokenKind::number)) {
      access.surface.value = lexer_.expect_unsigned("a surface", UINT32_MAX);
    } else {
      access.surface = {.kind = OperandKind::region, .region = Region::linear(0)};
      access.surface.variable = read_variable(VariableKind::general, "a general variable");
      if (lexer_.at("(")) read_origin(access.surface);
      check_bounds(access.surface, start, 1);
    }
    lexer_.expect(")");
  } else if (access.model != "flat") {
    unsupported(start, fmt::format("the address model '{}'", access.model));
  }

  lexer_.expect("[");
  if (lexer_.at(TokenKind::number)) {
    access.scale = static_cast<int32_t>(lexer_.expect_unsigned("a scale", INT16_MAX));
    lexer_.expect("*");
  }
  do {
    operands_.push_back(read_lsc_register());
  } while (operands_.size() < 7 && lexer_.accept(","));
  if (lexer_.accept("+") || lexer_.at("-"))
    access.immediate =
        static_cast<int32_t>(lexer_.expect_signed("an offset", INT32_MIN, INT32_MAX));
  lexer_.expect("]");
  lexer_.expect(":");
  if (lexer_.at("a16")) unsupported(lexer_.peek(), "a 16-bit address");
  access.address_bytes = lexer_.accept("a64") ? 8 : 4;
  if (access.address_bytes == 4) lexer_.expect("a32");
}

void Reader::read_lsc_operands(Instruction& instruction) {
  auto* access = kernel_.arena.make<LscAccess>();
  instruction.lsc = access;
  operands_.assign(3, {.kind = OperandKind::raw, .variable = kNull});
  const auto read_data = [&](size_t index) {
    operands_[index] = read_lsc_register();
    lexer_.expect(":");
    access->shape = lexer_.expect_word("a data shape such as d32x2", "/");
  };
  if (is_lsc_store(instruction.op)) {
    read_lsc_address(*access);
    read_data(1);
    return;
  }
  read_data(0);
  read_lsc_address(*access);
  if (!is_lsc_atomic(instruction.op)) return;
  operands_[1] = read_lsc_register();
  operands_[2] = read_lsc_register();
}

}  // namespace caprock::visa
