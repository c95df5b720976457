#include <algorithm>
#include <bit>

#include "intel/visa/kernel/reader.h"
#include "util/bits.h"
#include "util/half.h"

namespace caprock::visa {
namespace {

uint8_t expect_stride(Lexer& lexer, unsigned most) {
  const Token start = lexer.peek();
  const uint64_t stride = lexer.expect_unsigned("a stride or width", most);
  if (stride & (stride - 1)) Lexer::fail_at(start, "{} is not a power of two", stride);
  return stride;
}

bool is_other_predefined(std::string_view name) {
  constexpr std::string_view kNames[] = {
      "%thread_x",         "%thread_y",         "%arg",  "%retval", "%sp", "%fp", "%dbg0", "%color",
      "%impl_arg_buf_ptr", "%local_id_buf_ptr", "%msg0", "%bss",    "TSS"};
  return std::ranges::find(kNames, name) != std::end(kNames);
}

uint64_t float_bits(double value, Type type) {
  if (type == Type::df) return std::bit_cast<uint64_t>(value);
  if (type == Type::hf) return to_half(value);
  return std::bit_cast<uint32_t>(static_cast<float>(value));
}

}  // namespace

Type expect_type(Lexer& lexer) {
  const std::string_view word = lexer.peek().text;
  const auto same_letter = [](char a, char b) { return (a | 0x20) == b; };
  for (int i = 0; i <= static_cast<int>(Type::vf); ++i) {
    if (!std::ranges::equal(word, intel::name_of(static_cast<Type>(i)), same_letter)) continue;
    lexer.next();
    return static_cast<Type>(i);
  }
  lexer.fail_expected("a type");
}

Region expect_region(Lexer& lexer) {
  const Token start = lexer.peek();
  lexer.expect("<");
  Region region = Region::linear(expect_stride(lexer, 32));
  if (lexer.accept(";")) {
    region.width = expect_stride(lexer, 16);
    lexer.expect(",");
    region.hstride = expect_stride(lexer, 4);
  } else if (lexer.accept(",")) {
    region = {intel::kVxH, region.vstride, expect_stride(lexer, 4)};
  }
  lexer.expect(">");
  if (region.width == 0) Lexer::fail_at(start, "a region's width is at least 1");
  return region;
}

VariableId Reader::read_variable() {
  const Token start = lexer_.peek();
  const bool predefined = lexer_.accept("%");
  std::string_view name = lexer_.expect_identifier("a variable");
  if (predefined) name = {start.text.data(), name.data() + name.size()};
  const auto found = variables_.find(name);
  if (found != variables_.end()) return found->second;
  if (is_other_predefined(name)) unsupported(start, fmt::format("the variable {}", name));
  Lexer::fail_at(start, "undeclared variable '{}'", name);
}

VariableId Reader::read_variable(VariableKind kind, std::string_view what) {
  const Token start = lexer_.peek();
  const VariableId id = read_variable();
  if (kernel_.variables[id].kind != kind)
    Lexer::fail_at(start, "expected {}, found '{}'", what, kernel_.variables[id].name);
  return id;
}

Operand Reader::read_operand(char letter, const Instruction& instruction) {
  Operand operand{OperandKind::variable};
  switch (letter) {
    case 'r': return read_raw();
    case 'l':
    case 'y': return read_label(letter == 'l');
    case 'T': operand.variable = read_variable(VariableKind::surface, "a surface"); return operand;
    case 'Z': operand.variable = read_variable(VariableKind::sampler, "a sampler"); return operand;
    case 'v': operand.variable = read_variable(); return operand;
    default: return read_vector(letter, instruction);
  }
}

Operand Reader::read_label(bool must_be_defined) {
  const Token start = lexer_.peek();
  const std::string_view name =
      lexer_.at(TokenKind::string)
          ? kernel_.arena.copy(std::string_view(lexer_.expect_string("a label")))
          : lexer_.expect_word("a label", "/");
  const uint32_t number = label_number(name);
  LabelState& state = label_states_[number];
  if (must_be_defined && !state.used) state = {start, true, state.defined};
  return {.kind = OperandKind::label, .value = number};
}

Operand Reader::read_raw() {
  Operand operand{OperandKind::raw};
  operand.variable = read_variable(VariableKind::general, "a general variable");
  operand.type = kernel_.variables[operand.variable].type;
  lexer_.expect(".");
  const Token start = lexer_.peek();
  operand.offset = lexer_.expect_unsigned("an offset", room_[operand.variable] - 1);
  if (operand.offset % type_bytes(operand.type))
    Lexer::fail_at(start, "the offset is not a whole number of elements");
  return operand;
}

Modifier Reader::read_modifier() {
  if (!lexer_.accept("(")) return Modifier::none;
  const bool negate = lexer_.accept("-") || lexer_.accept("~");
  const bool abs = lexer_.accept("abs");
  if (!negate && !abs) lexer_.fail_expected("a source modifier");
  lexer_.expect(")");
  return !abs ? Modifier::negate : negate ? Modifier::negate_abs : Modifier::abs;
}

Operand Reader::read_immediate() {
  const Token start = lexer_.peek();
  const bool negative = lexer_.accept("-");
  const bool is_hex = lexer_.peek().text.starts_with("0x");
  const std::optional<uint64_t> whole = parse_unsigned(lexer_.peek().text);
  const double real = is_hex ? 0 : lexer_.expect_float("a number");
  if (is_hex) lexer_.expect_unsigned("a number");
  lexer_.expect(":");

  Operand operand{.type = expect_type(lexer_), .region = Region::linear(0)};
  const Type type = operand.type;
  if (!is_hex && (type == Type::f || type == Type::df || type == Type::hf))
    operand.value = float_bits(negative ? -real : real, type);
  else if (whole)
    operand.value = negative ? 0 - *whole : *whole;
  else
    Lexer::fail_at(start, "expected a whole number for :{}", intel::name_of(type));
  operand.value &= low_bits(intel::is_vector_imm(type) ? 32 : 8 * type_bytes(type));
  return operand;
}

Operand Reader::read_indirect() {
  Operand operand{OperandKind::indirect};
  operand.variable = read_variable(VariableKind::address, "an address variable");
  lexer_.expect("(");
  operand.offset =
      2 * lexer_.expect_unsigned("an element", kernel_.variables[operand.variable].elements - 1);
  lexer_.expect(")");
  if (lexer_.accept(","))
    operand.address_offset = static_cast<int16_t>(lexer_.expect_signed("an offset", -512, 511));
  lexer_.expect("]");
  operand.region = expect_region(lexer_);
  lexer_.expect(":");
  operand.type = expect_type(lexer_);
  return operand;
}

Operand Reader::read_address_of() {
  Operand operand{.kind = OperandKind::address_of, .type = Type::uw, .region = Region::linear(0)};
  operand.variable = read_variable(VariableKind::general, "a general variable");
  const bool bracket = lexer_.accept("[");
  if (bracket || lexer_.accept("+") || lexer_.at("-"))
    operand.address_offset = static_cast<int16_t>(lexer_.expect_signed("an offset", -8192, 8191));
  if (bracket) lexer_.expect("]");
  return operand;
}

// `(row,column)` in a general variable, `(element)` in the others.
void Reader::read_origin(Operand& operand) {
  const Variable& variable = kernel_.variables[operand.variable];
  lexer_.expect("(");
  if (variable.kind == VariableKind::general) {
    operand.offset = kernel_.grf_bytes * lexer_.expect_unsigned("a row", UINT16_MAX);
    lexer_.expect(",");
  }
  operand.offset += type_bytes(variable.type) * lexer_.expect_unsigned("an element", UINT16_MAX);
  lexer_.expect(")");
}

Operand Reader::read_vector(char letter, const Instruction& instruction) {
  const Token start = lexer_.peek();
  const bool is_destination = letter == 'd' || letter == 'D';
  const unsigned channels = letter == 'c' || letter == 'm' ? 1 : instruction.lanes.size;
  const Modifier modifier = is_destination ? Modifier::none : read_modifier();
  if (lexer_.at(TokenKind::number) || lexer_.at("-")) {
    if (is_destination || letter == 'm' || modifier != Modifier::none)
      lexer_.fail_expected("a variable");
    return read_immediate();
  }
  if (instruction.op == Op::addr_add && !is_destination && lexer_.accept("&"))
    return read_address_of();

  Operand operand{OperandKind::region};
  if (letter != 'm' && lexer_.at("r") && !variables_.contains("r")) {
    lexer_.next();
    lexer_.expect("[");
    operand = read_indirect();
  } else {
    operand.variable = read_variable();
    const Variable& variable = kernel_.variables[operand.variable];
    if (variable.kind == VariableKind::predicate) {
      if (letter != 'D' && letter != 'S') Lexer::fail_at(start, "a predicate cannot stand here");
      if (instruction.op != Op::mov) check_predicate(operand.variable, start, instruction.lanes);
      operand.kind = OperandKind::variable;
      operand.modifier = modifier;
      return operand;
    }
    operand.type = variable.type;
    read_origin(operand);
    if (lexer_.at("<") || (variable.kind == VariableKind::general && letter != 'm'))
      operand.region = expect_region(lexer_);
    // An address source is followed by its width.
    if (variable.kind == VariableKind::address && !is_destination)
      operand.region = Region::linear(operand.region.vstride > 1);
    if (operand.region.is_vxh()) Lexer::fail_at(start, "a direct region needs a vertical stride");
  }
  if (is_destination &&
      (!operand.region.is_linear() || operand.region.vstride > 4 || operand.region.is_scalar()))
    Lexer::fail_at(start, "a destination's stride is 1, 2 or 4");
  if (!is_destination) operand.region = operand.region.simplified(channels);
  operand.modifier = modifier;
  check_bounds(operand, start, channels);
  return operand;
}

// IGC itself copies all of a 64-byte r0 into a variable of 32 bytes, so a variable may run on to
// the end of its last register.
bool Reader::grow(VariableId id, uint32_t bytes) {
  Variable& variable = kernel_.variables[id];
  const bool is_input =
      std::ranges::find(kernel_.inputs, id, &Input::variable) != kernel_.inputs.end();
  if (id < kPredefinedCount || is_input || variable.kind != VariableKind::general ||
      variable.alias != kNoVariable || bytes > align_up(variable.bytes(), kernel_.grf_bytes))
    return false;
  variable.elements = div_round_up(bytes, type_bytes(variable.type));
  room_[id] = variable.bytes();
  return true;
}

void Reader::check_bounds(const Operand& operand, const Token& where, unsigned channels) {
  uint32_t end = operand.offset;
  if (operand.kind == OperandKind::indirect)
    end += 2 * (operand.region.is_vxh() ? div_round_up(channels, operand.region.width) : 1);
  else
    end += (operand.region.element(channels - 1) + 1) * type_bytes(operand.type);
  if (end > room_[operand.variable] && !operand.is_null() && !grow(operand.variable, end))
    Lexer::fail_at(where, "the operand ends at byte {}, but {} has {}", end,
                   kernel_.variables[operand.variable].name, room_[operand.variable]);
}

void Reader::check_predicate(VariableId predicate, const Token& where, Lanes lanes) const {
  const Variable& variable = kernel_.variables[predicate];
  if (lanes.offset + lanes.size > align_up(variable.elements, 16))
    Lexer::fail_at(where, "{} has {} elements, too few for channels {} to {}", variable.name,
                   variable.elements, lanes.offset, lanes.offset + lanes.size - 1);
}

}  // namespace caprock::visa
