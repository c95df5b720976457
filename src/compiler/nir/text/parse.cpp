#include "compiler/nir/text/parse.h"

#include <algorithm>
#include <unordered_set>

#include "compiler/nir/text/parser.h"
#include "compiler/nir/validate/validate.h"

namespace caprock::nir {
namespace text {

Context::Context(std::string_view text, bool is_mesa)
    : lexer(text, kTextFormat),
      is_mesa(is_mesa),
      shader(std::make_unique<Shader>(Stage::compute)) {}

Name Context::read_name(std::string_view what) {
  Name name;
  if (is_mesa) {
    name.key = lexer.expect_word(what, "");
    name.text = name.key.substr(0, name.key.find('#'));
    return name;
  }
  const bool is_unnamed = lexer.at("#");
  if (!is_unnamed)
    name.text = lexer.at(TokenKind::string) ? lexer.expect_string(what)
                                            : std::string(lexer.expect_identifier(what));
  const bool has_number = (is_unnamed || !lexer.peek().spaced) && lexer.accept("#");
  const uint32_t number = has_number ? read_u32("a number") : 0;
  name.key = fmt::format("{}#{}", name.text, number);
  return name;
}

Size Context::read_size() {
  const Token start = lexer.peek();
  const std::string_view word = lexer.next().text;
  const size_t cross = word.find('x');
  const uint64_t bits = parse_unsigned(word.substr(0, cross)).value_or(0);
  const uint64_t components =
      cross == std::string_view::npos ? 1 : parse_unsigned(word.substr(cross + 1)).value_or(0);
  if (bits == 0 || bits > 64 || components == 0 || components > kMaxComponents)
    Lexer::fail_at(start, "expected a size from 1 to 64x16, such as 32x4");
  return {static_cast<unsigned>(components), static_cast<unsigned>(bits)};
}

bool Context::is_followed_by(std::string_view text) const {
  Lexer ahead = lexer;
  ahead.next();
  return ahead.at(text);
}

void Context::skip_item() {
  for (size_t depth = 0; depth || !(lexer.at(",") || lexer.at(")")); lexer.next()) {
    if (lexer.at_line_end()) lexer.fail_expected("')'");
    if (lexer.at("(")) ++depth;
    if (lexer.at(")")) --depth;
  }
}

void Context::add_finding(std::string_view rule, uint32_t line, std::string message) {
  findings.push_back({.rule = rule, .message = std::move(message), .line = line});
}

Function* Context::find_or_add_function(const Name& name) {
  Function*& function = functions[name.key];
  if (!function) function = shader->add_function(name.text);
  return function;
}

}  // namespace text

namespace {

class ShaderParser {
 public:
  explicit ShaderParser(text::Context& context) : context_(context), lexer_(context.lexer) {}

  void parse() {
    if (lexer_.at_end()) lexer_.fail("the text holds no NIR");
    while (!lexer_.at_end()) {
      parse_item();
      lexer_.expect_line_end();
    }
    if (defined_.empty()) lexer_.fail_expected("a function's 'impl'");
    for (const Function* function : context_.shader->functions) {
      if (!defined_.contains(function))
        lexer_.fail("the function {} has no 'impl'", quote_text(function->name));
    }
    const auto main = context_.functions.find("main#0");
    if (!entry_ && main != context_.functions.end()) entry_ = main->second;
    if (entry_) context_.shader->entry = entry_;
  }

 private:
  void parse_item() {
    if (lexer_.at(TokenKind::identifier) && context_.is_followed_by(":")) {
      parse_info_line(context_);
    } else if (lexer_.accept("decl_type")) {
      parse_struct(context_);
    } else if (lexer_.accept("decl_var")) {
      parse_variable(context_, nullptr);
    } else if (lexer_.accept("decl_function")) {
      parse_function_attributes(parse_function_declaration(context_));
    } else if (lexer_.accept("impl")) {
      Function* function = context_.find_or_add_function(context_.read_name("a function's name"));
      lexer_.expect("{");
      parse_body(function);
      lexer_.expect("}");
      context_.locals.clear();
    } else if (read_as_fragment()) {
      parse_body(context_.find_or_add_function({"main", "main#0"}));
      if (!lexer_.at_end()) lexer_.fail("this brace closes nothing");
    } else {
      lexer_.fail_expected("a declaration or 'impl'");
    }
  }

  bool read_as_fragment() const {
    const auto main = context_.functions.find("main#0");
    return !context_.is_mesa &&
           (main == context_.functions.end() || !defined_.contains(main->second));
  }

  void parse_function_attributes(Function* function) {
    while (lexer_.accept("(")) {
      if (lexer_.accept("entrypoint")) {
        entry_ = function;
      } else if (context_.is_mesa) {
        context_.skip_item();
      }
      lexer_.expect(")");
    }
  }

  void parse_body(Function* function) {
    if (!defined_.insert(function).second)
      lexer_.fail("the function {} is defined twice", quote_text(function->name));
    text::BodyParser(context_, *function).parse();
  }

  text::Context& context_;
  Lexer& lexer_;
  std::unordered_set<const Function*> defined_;
  Function* entry_ = nullptr;
};

// Gives each finding the words of its line, with the user's own names.
void quote_lines(std::string_view text, Findings& findings) {
  constexpr size_t kLongestQuote = 200;
  std::ranges::stable_sort(findings, {}, &Finding::line);
  uint32_t line = 1;
  for (Finding& finding : findings) {
    if (!finding.line) continue;
    for (; line < finding.line; ++line) {
      text.remove_prefix(std::min(text.find_first_of("\r\n"), text.size()));
      text.remove_prefix(text.starts_with("\r\n") ? 2 : !text.empty());
    }
    const std::string_view words =
        text.substr(std::min(text.find_first_not_of(" \t"), text.size()), kLongestQuote);
    finding.instruction = words.substr(0, words.find_first_of("\r\n"));
  }
}

ParsedShader parse_text(std::string_view text, bool is_mesa) {
  text::Context context(text, is_mesa);
  ShaderParser(context).parse();

  std::unordered_map<const void*, uint32_t> lines;
  const auto locate = [&](Place place, Finding& finding) {
    if (lines.empty()) lines.insert(context.text_lines.begin(), context.text_lines.end());
    finding.line = lines[place.instr ? static_cast<const void*>(place.instr) : place.node];
  };
  for (Finding& finding : validate(*context.shader, locate))
    context.findings.push_back(std::move(finding));
  quote_lines(text, context.findings);
  return {std::move(context.shader), std::move(context.findings)};
}

}  // namespace

ParsedShader parse_and_validate(const MesaDump& dump) {
  try {
    ParsedShader parsed = parse_text(dump.text, true);
    for (Finding& finding : parsed.findings)
      if (finding.line) finding.line += dump.lines_before;
    return parsed;
  } catch (Error& error) {
    if (error.where.line) error.where.line += dump.lines_before;
    throw;
  }
}

ParsedShader parse_and_validate(std::string_view text, uint32_t dump_number) {
  const std::vector<MesaDump> dumps = find_mesa_dumps(text);
  if (dumps.empty() && dump_number <= 1) return parse_text(text, false);
  if (dump_number ? dump_number > dumps.size() : dumps.size() > 1)
    fail_bad_input("the text holds {} of Mesa's dumps; choose one with --dump N", dumps.size());
  return parse_and_validate(dumps[dump_number ? dump_number - 1 : 0]);
}

std::unique_ptr<Shader> parse_shader(std::string_view text, uint32_t dump_number) {
  ParsedShader parsed = parse_and_validate(text, dump_number);
  if (!parsed.findings.empty()) throw ValidationError(std::move(parsed.findings));
  return std::move(parsed.shader);
}

}  // namespace caprock::nir
