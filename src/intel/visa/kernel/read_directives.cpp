#include <algorithm>
#include <utility>

#include "intel/visa/kernel/reader.h"

namespace caprock::visa {
namespace {

constexpr uint32_t kMaxElements = 4096 * 4;
constexpr uint32_t kMaxInputOffset = 112 * 32;

uint16_t expect_alignment(Lexer& lexer, unsigned grf_bytes) {
  const std::pair<std::string_view, unsigned> alignments[] = {
      {"byte", 1},
      {"word", 2},
      {"dword", 4},
      {"qword", 8},
      {"oword", 16},
      {"hword", 32},
      {"wordx32", 64},
      {"32word", 64},
      {"wordx64", 128},
      {"64word", 128},
      {"GRF", grf_bytes},
      {"2GRF", 2 * grf_bytes},
      {"GRFx2", 2 * grf_bytes},
  };
  for (const auto& [name, bytes] : alignments)
    if (lexer.accept(name)) return bytes;
  lexer.fail_expected("an alignment");
}

VariableKind expect_kind(Lexer& lexer) {
  constexpr std::string_view kLetters[] = {"G", "P", "A", "T", "S"};
  for (size_t i = 0; i < std::size(kLetters); ++i)
    if (lexer.accept(kLetters[i])) return static_cast<VariableKind>(i);
  lexer.fail_expected("G, P, A, T or S");
}

}  // namespace

void read_kernel(std::string_view text, Kernel& kernel) { Reader(text, kernel).read(); }

Reader::Reader(std::string_view text, Kernel& kernel) : lexer_(text, {"visaasm"}), kernel_(kernel) {
  constexpr size_t kTypicalLineBytes = 64;
  variables_.reserve(text.size() / kTypicalLineBytes);
  kernel_.variables.reserve(text.size() / kTypicalLineBytes);
  kernel_.instructions.reserve(text.size() / kTypicalLineBytes / 2);
  for (VariableId id = 0; id < kPredefinedCount; ++id) {
    variables_.emplace(kernel_.variables[id].name, id);
    room_.push_back(kernel_.variables[id].bytes());
  }
  variables_.emplace("V0", kNull);
  variables_.emplace("T0", kSharedSurface);
  variables_.emplace("T5", kStatelessSurface);
}

void Reader::unsupported(const Token& where, std::string_view what) {
  throw Error(Status::unsupported, fmt::format("{} is not supported", what),
              {"", where.line, where.column});
}

void Reader::read() {
  while (!lexer_.at_end()) {
    if (lexer_.at("."))
      read_directive();
    else
      read_statement();
    lexer_.expect_line_end();
  }
  finish();
}

void Reader::read_directive() {
  const Token start = lexer_.next();
  const std::string_view name = lexer_.expect_identifier("a directive");
  const auto read_name = [this]() -> std::string {
    if (lexer_.at(TokenKind::string)) return lexer_.expect_string("a name");
    return std::string(lexer_.expect_word("a name", "/"));
  };
  if (name == "decl") {
    read_declaration();
  } else if (name == "input" || name.starts_with("implicit_")) {
    read_input();
  } else if (name == "kernel_attr") {
    read_attribute();
  } else if (name == "function") {
    define_label(Op::function, start, kernel_.arena.copy(std::string_view(read_name())));
  } else if (name == "kernel") {
    if (!kernel_.name.empty()) unsupported(start, "a second kernel in one file");
    kernel_.name = read_name();
  } else if (name == "version") {
    lexer_.expect_float("a version");
  } else if (name == "global_function" || name == "funcdecl" || name == "parameter") {
    unsupported(start, fmt::format("a function with a call stack (.{})", name));
  } else {
    Lexer::fail_at(start, "unknown directive '.{}'", name);
  }
}

void Reader::read_declaration() {
  const Token start = lexer_.peek();
  Variable variable{lexer_.expect_identifier("a variable's name")};
  while (!lexer_.at_line_end()) read_declaration_field(variable);

  if (variable.kind == VariableKind::address) variable.type = Type::uw;
  const uint32_t most = variable.kind == VariableKind::predicate ? 32
                        : variable.kind == VariableKind::address ? 16
                                                                 : kMaxElements;
  if (variable.elements == 0 || variable.elements > most)
    Lexer::fail_at(start, "{} has {} elements; 1 to {} fit", variable.name, variable.elements,
                   most);
  if (intel::is_vector_imm(variable.type))
    Lexer::fail_at(start, "only an immediate has the type {}", intel::name_of(variable.type));

  uint32_t room = variable.bytes();
  if (variable.alias != kNoVariable) {
    if (variable.kind != VariableKind::general)
      Lexer::fail_at(start, "only a general variable can be an alias");
    if (variable.alias_offset >= room_[variable.alias] ||
        variable.alias_offset % type_bytes(variable.type))
      Lexer::fail_at(start, "{} does not start on an element inside {}", variable.name,
                     kernel_.variables[variable.alias].name);
    room = room_[variable.alias] - variable.alias_offset;
  }
  if (!variables_.emplace(variable.name, kernel_.add_variable(variable)).second)
    Lexer::fail_at(start, "'{}' is declared twice", variable.name);
  room_.push_back(room);
}

void Reader::read_declaration_field(Variable& variable) {
  const Token start = lexer_.peek();
  const std::string_view field = lexer_.expect_identifier("a field such as num_elts");
  lexer_.expect("=");
  if (field == "v_type") {
    variable.kind = expect_kind(lexer_);
  } else if (field == "type") {
    variable.type = expect_type(lexer_);
  } else if (field == "num_elts") {
    variable.elements = lexer_.expect_unsigned("a number of elements", UINT32_MAX);
  } else if (field == "align") {
    variable.alignment = expect_alignment(lexer_, kernel_.grf_bytes);
  } else if (field == "alias") {
    read_alias(variable);
  } else if (field == "v_name") {
    lexer_.expect_word("a name", "");
  } else if (field == "attrs") {
    lexer_.rest_of_line();
  } else {
    Lexer::fail_at(start, "unknown field '{}'", field);
  }
}

void Reader::read_alias(Variable& variable) {
  lexer_.expect("<");
  variable.alias = read_variable(VariableKind::general, "a general variable");
  lexer_.expect(",");
  variable.alias_offset = lexer_.expect_unsigned("an offset", UINT32_MAX);
  lexer_.expect(">");
}

void Reader::read_input() {
  const Token start = lexer_.peek();
  Input input{read_variable()};
  const Variable& variable = kernel_.variables[input.variable];
  lexer_.expect("offset");
  lexer_.expect("=");
  input.offset = lexer_.expect_unsigned("an offset", kMaxInputOffset * kernel_.grf_bytes / 32);
  input.bytes = variable.bytes();
  if (lexer_.accept("size")) {
    lexer_.expect("=");
    input.bytes = lexer_.expect_unsigned("a size", kMaxInputOffset);
  }
  if (input.variable < kPredefinedCount || variable.alias != kNoVariable ||
      variable.kind == VariableKind::predicate || variable.kind == VariableKind::address)
    Lexer::fail_at(start, "{} cannot be an input", variable.name);
  if (input.offset < kernel_.grf_bytes || input.offset % type_bytes(variable.type) ||
      input.offset + variable.bytes() > 127 * kernel_.grf_bytes)
    Lexer::fail_at(start, "{} does not fit at offset {}", variable.name, input.offset);
  kernel_.inputs.push_back(input);
}

void Reader::read_attribute() {
  const std::string_view name = lexer_.expect_identifier("an attribute");
  if (!lexer_.accept("=")) return;
  const Token value = lexer_.peek();
  if (name == "SimdSize") {
    kernel_.simd_width = lexer_.expect_unsigned("a width", 32);
    if (kernel_.simd_width != 8 && kernel_.simd_width != 16 && kernel_.simd_width != 32)
      Lexer::fail_at(value, "SimdSize is 8, 16 or 32");
  } else if (name == "PerThreadInputSize") {
    kernel_.per_thread_input_bytes = lexer_.expect_unsigned("a size", kMaxInputOffset);
  } else if (name == "SpillMemOffset") {
    kernel_.scratch_bytes = lexer_.expect_unsigned("an offset", 2 << 20);
  } else if (name == "SLMSize") {
    kernel_.shared_bytes = 1024 * lexer_.expect_unsigned("kilobytes", 128);
  } else {
    lexer_.rest_of_line();
  }
}

void Reader::finish() {
  if (kernel_.name.empty()) lexer_.fail("the text has no .kernel directive");
  for (size_t i = 0; i < label_states_.size(); ++i) {
    if (label_states_[i].used && !label_states_[i].defined)
      Lexer::fail_at(label_states_[i].first_use, "undefined label '{}'", kernel_.labels[i]);
  }
  if (std::ranges::find(kernel_.instructions, Op::ret, &Instruction::op) ==
      kernel_.instructions.end())
    lexer_.fail("the kernel has no ret; is the text cut short?");
}

}  // namespace caprock::visa
