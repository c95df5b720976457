// What stands outside a function's body: shader info, types, variables and signatures.

#include <algorithm>

#include "compiler/nir/text/parser.h"

namespace caprock::nir::text {
namespace {

constexpr unsigned kMaxTypeDepth = 255;
constexpr uint64_t kMaxTypeNodes = 1 << 20;
constexpr uint32_t kMaxWorkgroupSide = 65535;

Stage parse_stage(Lexer& lexer) {
  for (const Stage stage : {Stage::vertex, Stage::fragment, Stage::compute})
    if (lexer.accept(kStageNames(stage)) || lexer.accept(stage_name(stage))) return stage;
  if (lexer.peek().text.starts_with("MESA_SHADER_")) {
    throw Error(Status::unsupported,
                fmt::format("the stage {} is not supported", lexer.peek().text),
                {"", lexer.line()});
  }
  lexer.fail_expected("vertex, fragment or compute");
}

bool parse_truth(Lexer& lexer) {
  if (lexer.accept("false")) return false;
  lexer.expect("true");
  return true;
}

void parse_constant_data(Lexer& lexer, std::vector<uint8_t>& data) {
  while (!lexer.at_line_end()) {
    const std::string_view word = lexer.peek().text;
    if (!word.starts_with("0x") || word.size() % 2) lexer.fail_expected("bytes in hexadecimal");
    const uint64_t bytes = lexer.expect_unsigned("bytes in hexadecimal");
    for (size_t i = std::min<size_t>(word.size() / 2 - 1, 8); i-- > 0;)
      data.push_back(bytes >> (8 * i));
  }
}

bool parse_float_control(Lexer& lexer, std::string_view key, FloatControls& controls) {
  const auto fields = float_control_fields();
  const auto field = std::ranges::find(fields, key, &FloatControlField::key);
  if (field == fields.end()) return false;
  do {
    if (!lexer.at("16") && !lexer.at("32") && !lexer.at("64")) lexer.fail_expected("16, 32 or 64");
    controls.*field->widths |= lexer.expect_unsigned("a width");
  } while (lexer.accept(","));
  return true;
}

// Mesa's mask has three bits for each mode, and separate modes for signed zeros, infinities and
// NaN.
FloatControls float_controls_from_mesa(uint32_t mask) {
  const auto widths = [mask](unsigned mode) {
    return static_cast<uint8_t>((mask >> (3 * mode) & 7) * 16);
  };
  return {widths(0), widths(1), static_cast<uint8_t>(widths(2) | widths(3) | widths(4)), widths(5),
          widths(6)};
}

Context::Struct parse_type_name(Context& context) {
  Lexer& lexer = context.lexer;
  Arena& arena = context.shader->arena;
  const Token start = lexer.peek();
  if (context.is_mesa) {
    // Mesa prints a struct's name and not its members.
    const std::string_view word = lexer.expect_word("a type", "[*)");
    const Type* basic = find_basic_type(arena, word);
    if (basic) return {basic, 1, 1};
    return context.structs
        .try_emplace(std::string(word), Context::Struct{struct_type(arena, {}, word), 1, 1})
        .first->second;
  }
  if (start.kind == TokenKind::identifier && !(start.text[0] >= 'A' && start.text[0] <= 'Z')) {
    if (const Type* basic = find_basic_type(arena, start.text)) {
      lexer.next();
      return {basic, 1, 1};
    }
  }
  const Name name = context.read_name("a type");
  const auto found = context.structs.find(name.key);
  if (found == context.structs.end())
    Lexer::fail_at(start, "unknown type {}", quote_text(name.text));
  return found->second;
}

Context::Struct parse_measured_type(Context& context) {
  Lexer& lexer = context.lexer;
  Context::Struct measured = parse_type_name(context);
  std::vector<std::pair<uint32_t, uint32_t>> dimensions;
  while (lexer.accept("[")) {
    if (++measured.depth > kMaxTypeDepth) lexer.fail("types nest at most {} deep", kMaxTypeDepth);
    const uint32_t length = lexer.at(TokenKind::number) ? context.read_u32("a length") : 0;
    dimensions.emplace_back(length, lexer.accept("stride") ? context.read_u32("a stride") : 0);
    lexer.expect("]");
  }
  for (; !dimensions.empty(); dimensions.pop_back()) {
    const auto [length, stride] = dimensions.back();
    measured.type = array_type(context.shader->arena, measured.type, length, stride);
  }
  return measured;
}

// Returns whether `word` is a qualifier.
bool apply_qualifier(std::string_view word, Variable& variable) {
  if (const std::optional<uint32_t> access = kAccessNames.find(word)) {
    variable.access |= static_cast<Access>(*access);
  } else if (const std::optional<uint32_t> mode = kModeNames.find(word)) {
    variable.mode = static_cast<VarMode>(*mode);
  } else if (const std::optional<uint32_t> interpolation = kInterpNames.find(word)) {
    variable.interpolation = static_cast<InterpMode>(*interpolation);
  } else if (word == "centroid") {
    variable.centroid = true;
  } else if (word == "sample") {
    variable.sample = true;
  } else if (word == "invariant") {
    variable.invariant = true;
  } else {
    return word == "INTERP_MODE_NONE" || word == "highp" || word == "mediump" || word == "lowp";
  }
  return true;
}

void parse_qualifiers(Context& context, Variable& variable) {
  // Of Mesa's qualifiers, we lack some that come before the interpolation mode, and image formats.
  bool before_interpolation = context.is_mesa;
  while (context.lexer.at(TokenKind::identifier)) {
    Lexer ahead = context.lexer;
    const std::string_view word = ahead.expect_word("a type", "[");
    const bool is_format = context.is_mesa && variable.mode == VarMode::image &&
                           word.find('_') != std::string_view::npos;
    if (!apply_qualifier(word, variable) && !before_interpolation && !is_format) return;
    if (word.starts_with("INTERP_MODE_")) before_interpolation = false;
    context.lexer = ahead;
  }
}

void parse_location(Context& context, Variable& variable) {
  Lexer& lexer = context.lexer;
  if (lexer.accept("~")) return lexer.expect("0");
  if (lexer.at(TokenKind::number)) {
    variable.location = context.read_u32("a location");
  } else {
    while (location_name(context.shader->info.stage, variable.mode, variable.location) !=
           lexer.peek().text) {
      if (++variable.location < kMaxVaryingSlots) continue;
      if (!context.is_mesa) lexer.fail_expected("a location of this stage and mode");
      variable.location = 0;
      return context.skip_item();
    }
    lexer.next();
  }
  if (!lexer.accept(".")) return;
  const std::optional<unsigned> first =
      lexer.at(TokenKind::identifier) ? component_of_letter(lexer.peek().text[0]) : std::nullopt;
  if (!first || *first >= 4) lexer.fail_expected("components");
  variable.component = *first;
  lexer.next();
}

void parse_location_tuple(Context& context, Variable& variable) {
  Lexer& lexer = context.lexer;
  parse_location(context, variable);
  lexer.expect(",");
  if (lexer.accept("~")) {
    lexer.expect("0");
  } else {
    variable.driver_location = context.read_u32("a driver location");
  }
  lexer.expect(",");
  variable.binding = context.read_u32("a binding");
  lexer.expect(")");
}

void parse_variable_attribute(Context& context, Variable& variable) {
  static constexpr std::pair<std::string_view, uint32_t Variable::*> kFields[] = {
      {"set", &Variable::descriptor_set},
      {"binding", &Variable::binding},
      {"driver_location", &Variable::driver_location},
      {"sampler_location", &Variable::sampler_location},
      {"format", &Variable::image_format},
      {"input_attachment", &Variable::input_attachment_index},
      {"line", &Variable::line},
  };
  Lexer& lexer = context.lexer;
  if (lexer.accept("compact")) {
    variable.compact = true;
    return;
  }
  if (lexer.accept("location")) {
    lexer.expect("=");
    return parse_location(context, variable);
  }
  for (const auto& [key, field] : kFields) {
    if (!lexer.accept(key)) continue;
    lexer.expect("=");
    variable.*field = context.read_u32("a number");
    return;
  }
  lexer.fail_expected("an attribute of a variable");
}

void parse_initializer(Context& context, Variable& variable) {
  Lexer& lexer = context.lexer;
  std::vector<uint64_t> scalars;
  lexer.expect("{");
  do {
    scalars.push_back(lexer.expect_unsigned("a scalar's bits"));
  } while (lexer.accept(","));
  if (scalars.size() != variable.type->scalars)
    lexer.fail("the type has {} scalars, not {}", variable.type->scalars, scalars.size());
  lexer.expect("}");
  variable.initializer = context.shader->arena.copy<uint64_t>(scalars);
}

}  // namespace

uint32_t parse_spelled(Context& context, const Spelling& spelling, std::string_view what) {
  Lexer& lexer = context.lexer;
  if (parse_unsigned(lexer.peek().text)) return context.read_u32(what);
  uint32_t value = 0;
  do {
    const Token start = lexer.peek();
    const std::string_view word = lexer.expect_word(what, ",|)");
    const std::optional<uint32_t> found = spelling.find(word);
    if (!found && !context.is_mesa)
      Lexer::fail_at(start, "expected {}, found {}", what, quote_text(word.substr(0, 40)));
    value |= found.value_or(0);
  } while (spelling.is_set() && lexer.accept("|"));
  return value;
}

void parse_info_line(Context& context) {
  Lexer& lexer = context.lexer;
  ShaderInfo& info = context.shader->info;
  const Token start = lexer.next();
  const std::string_view key = start.text;
  if (key == "name" && context.is_mesa) {
    info.name = lexer.rest_of_line().substr(1);
    info.name.erase(0, info.name.find_first_not_of(' '));
    return;
  }
  lexer.expect(":");
  if (key == "shader") {
    info.stage = parse_stage(lexer);
  } else if (key == "name") {
    info.name = lexer.at(TokenKind::string) ? lexer.expect_string("a name")
                                            : std::string(lexer.expect_word("a name", ""));
  } else if (key == "workgroup_size") {
    for (uint32_t& side : info.workgroup_size) {
      side = lexer.expect_signed("a workgroup's size", 1, kMaxWorkgroupSide);
      if (!lexer.accept(",")) break;
    }
  } else if (key == "clip_distance_array_size") {
    info.clip_distances = lexer.expect_unsigned("a count", 8);
  } else if (key == "cull_distance_array_size") {
    info.cull_distances = lexer.expect_unsigned("a count", 8);
  } else if (key == "early_fragment_tests") {
    info.early_fragment_tests = parse_truth(lexer);
  } else if (key == "uses_sample_shading") {
    info.uses_sample_shading = parse_truth(lexer);
  } else if (key == "depth_layout") {
    info.depth_layout = static_cast<DepthLayout>(lexer.expect_signed("a layout", 1, 4) - 1);
  } else if (key == "shared_size") {
    info.shared_size = context.read_u32("a size");
  } else if (key == "scratch") {
    info.scratch_size = context.read_u32("a size");
  } else if (key == "constant_data") {
    parse_constant_data(lexer, context.shader->constant_data);
  } else if (key == "float_controls_execution_mode") {
    info.float_controls = float_controls_from_mesa(context.read_u32("a mask"));
  } else if (context.is_mesa) {
    lexer.rest_of_line();
  } else if (!parse_float_control(lexer, key, info.float_controls)) {
    Lexer::fail_at(start, "unknown shader property '{}'", key.substr(0, 40));
  }
}

const Type* parse_type(Context& context) { return parse_measured_type(context).type; }

void parse_struct(Context& context) {
  Lexer& lexer = context.lexer;
  Arena& arena = context.shader->arena;
  lexer.expect("struct");
  const Token start = lexer.peek();
  const Name name = context.read_name("a struct's name");
  Context::Struct declared{nullptr, 1, 1};
  std::vector<StructField> fields;
  lexer.expect("{");
  while (!lexer.accept("}")) {
    if (!fields.empty()) lexer.expect(",");
    const Context::Struct member = parse_measured_type(context);
    declared.depth = std::max(declared.depth, member.depth + 1);
    declared.nodes += member.nodes;
    fields.push_back({member.type, arena.copy(context.read_name("a member's name").text)});
    if (lexer.accept("@")) fields.back().offset = context.read_u32("an offset");
  }
  if (declared.depth > kMaxTypeDepth)
    Lexer::fail_at(start, "types nest at most {} deep", kMaxTypeDepth);
  if (declared.nodes > kMaxTypeNodes)
    Lexer::fail_at(start, "a struct has at most {} members, nested ones included", kMaxTypeNodes);
  declared.type = struct_type(arena, fields, name.text);
  if (!context.structs.emplace(name.key, declared).second)
    Lexer::fail_at(start, "the struct {} is declared twice", quote_text(name.text));
}

void parse_variable(Context& context, Function* function) {
  Lexer& lexer = context.lexer;
  Variable parsed;
  parse_qualifiers(context, parsed);
  if (parsed.mode == VarMode::none)
    parsed.mode = context.is_mesa && !function ? VarMode::shader_temp : VarMode::function_temp;
  parsed.type = parse_type(context);

  const Token start = lexer.peek();
  const bool is_unnamed = context.is_mesa && (lexer.at_line_end() || lexer.at("("));
  const Name name = is_unnamed ? Name() : context.read_name("a variable's name");
  if (lexer.accept("(")) parse_location_tuple(context, parsed);
  while (lexer.at(TokenKind::identifier)) parse_variable_attribute(context, parsed);
  if (context.is_mesa) lexer.rest_of_line();
  if (lexer.accept("=")) parse_initializer(context, parsed);

  const bool is_local = parsed.mode == VarMode::function_temp;
  if (is_local && !function) function = context.find_or_add_function({"main", "main#0"});
  Variable* variable = context.shader->add_variable(parsed.mode, parsed.type, name.text, function);
  parsed.name = variable->name;
  parsed.index = variable->index;
  *variable = parsed;
  if (!(is_local ? context.locals : context.globals).emplace(name.key, variable).second &&
      !context.is_mesa)
    Lexer::fail_at(start, "the variable {} is declared twice", quote_text(name.text));
}

Function* parse_function_declaration(Context& context) {
  Lexer& lexer = context.lexer;
  Function* function = context.find_or_add_function(context.read_name("a function's name"));
  std::vector<Parameter> params;
  lexer.expect("(");
  while (!lexer.accept(")")) {
    if (!params.empty()) lexer.expect(",");
    const Size size = context.read_size();
    params.push_back({static_cast<uint8_t>(size.components), static_cast<uint8_t>(size.bits)});
  }
  function->params = context.shader->arena.copy<Parameter>(params);
  return function;
}

}  // namespace caprock::nir::text
