#include "util/lexer.h"

#include <algorithm>
#include <charconv>

#include "util/diagnostic.h"

namespace caprock {
namespace {

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
constexpr std::string_view kHeaderStart = "// caprock ";
constexpr std::string_view kWhiteSpace = " \t\r\n";

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
bool is_line_break(char c) { return c == '\n' || c == '\r'; }
bool is_printable(char c) { return c >= ' ' && c <= '~'; }

std::string_view without_byte_order_mark(std::string_view text) {
  return text.starts_with(kByteOrderMark) ? text.substr(kByteOrderMark.size()) : text;
}

template <class T, class... Options>
std::optional<T> parse_whole(std::string_view text, Options... options) {
  T value{};
  const char* end = text.data() + text.size();
  const std::from_chars_result result = std::from_chars(text.data(), end, value, options...);
  if (result.ec != std::errc() || result.ptr != end) return std::nullopt;
  return value;
}

void check_format(std::string_view text, TextFormat wanted) {
  if (text.size() > Lexer::kMaxBytes)
    fail_bad_input("the text is larger than the limit of {} MiB", Lexer::kMaxBytes >> 20);
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
    fail_bad_input("the text is UTF-16; save it as UTF-8");
  const std::optional<TextFormat> found = read_text_format(text);
  if (!found) return;
  if (found->kind != wanted.kind)
    Lexer::fail_at({}, "this is {} text, not {}", found->kind, wanted.kind);
  if (found->version > wanted.version) {
    Lexer::fail_at({}, "this is version {} of {} text; this release reads up to version {}",
                   found->version, found->kind, wanted.version);
  }
}

}  // namespace

std::optional<uint64_t> parse_unsigned(std::string_view text) {
  const bool hexadecimal = text.starts_with("0x") || text.starts_with("0X");
  return hexadecimal ? parse_whole<uint64_t>(text.substr(2), 16) : parse_whole<uint64_t>(text);
}

std::string TextFormat::header() const {
  return fmt::format("{}{} {}\n", kHeaderStart, kind, version);
}

std::optional<TextFormat> read_text_format(std::string_view text) {
  text = without_byte_order_mark(text);
  const auto next_word = [&text] {
    text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
    const std::string_view word = text.substr(0, text.find_first_of(kWhiteSpace));
    text.remove_prefix(word.size());
    return word;
  };
  text.remove_prefix(std::min(text.find_first_not_of(kWhiteSpace), text.size()));
  if (next_word() != "//" || next_word() != "caprock") return std::nullopt;
  const std::string_view kind = next_word();
  const std::optional<uint32_t> version = parse_whole<uint32_t>(next_word());
  if (!version) return std::nullopt;
  return TextFormat{kind, *version};
}

std::string quote_text(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') quoted += '\\';
    if (is_printable(c)) {
      quoted += c;
    } else {
      quoted += fmt::format("\\x{:02x}", static_cast<uint8_t>(c));
    }
  }
  return quoted + '"';
}

Lexer::Lexer(std::string_view text, TextFormat format) : text_(without_byte_order_mark(text)) {
  check_format(text, format);
  token_.kind = TokenKind::newline;  // So that leading blank lines give no token.
  advance();
}

Token Lexer::next() {
  const Token token = token_;
  advance();
  return token;
}

bool Lexer::accept(std::string_view text) {
  const bool symbols = at(TokenKind::symbol) && text_.substr(token_offset()).starts_with(text);
  if (!symbols && !at(text)) return false;
  take(text.size());
  return true;
}

void Lexer::expect(std::string_view text) {
  if (!accept(text)) fail_expected(fmt::format("'{}'", text));
}

std::string_view Lexer::expect_identifier(std::string_view what) {
  if (!at(TokenKind::identifier)) fail_expected(what);
  return next().text;
}

std::string Lexer::expect_string(std::string_view what) {
  if (!at(TokenKind::string)) fail_expected(what);
  const std::string_view body = token_.text.substr(1, token_.text.size() - 2);
  std::string value;
  for (size_t i = 0; i < body.size(); ++i) {
    if (body[i] != '\\') {
      value += body[i];
    } else if (body[++i] == '"' || body[i] == '\\') {
      value += body[i];
    } else {
      const std::optional<uint8_t> byte = parse_whole<uint8_t>(body.substr(i + 1, 2), 16);
      if (body[i] != 'x' || !byte) fail(R"(a string's escapes are \", \\ and \xNN)");
      value += static_cast<char>(*byte);
      i += 2;
    }
  }
  advance();
  return value;
}

uint64_t Lexer::expect_unsigned(std::string_view what, uint64_t max) {
  const std::optional<uint64_t> value = parse_unsigned(token_.text);
  if (!value) fail_expected(what);
  if (*value > max) fail_expected(fmt::format("{} of at most {}", what, max));
  advance();
  return *value;
}

int64_t Lexer::expect_signed(std::string_view what, int64_t min, int64_t max) {
  const Token start = token_;
  const bool negative = accept("-");
  const uint64_t magnitude = expect_unsigned(what, uint64_t{INT64_MAX} + negative);
  const auto value = static_cast<int64_t>(negative ? 0 - magnitude : magnitude);
  if (value < min || value > max)
    fail_at(start, "expected {} from {} to {}, found {}", what, min, max, value);
  return value;
}

double Lexer::expect_float(std::string_view what) {
  const bool negative = accept("-");
  const std::optional<double> value = parse_whole<double>(token_.text);
  if (!value) fail_expected(what);
  advance();
  return negative ? -*value : *value;
}

uint64_t Lexer::expect_digits(std::string_view what, uint64_t max) {
  const std::string_view digits =
      token_.text.substr(0, token_.text.find_first_not_of("0123456789"));
  const std::optional<uint64_t> value = parse_whole<uint64_t>(digits);
  if (!value) fail_expected(what);
  if (*value > max) fail_expected(fmt::format("{} of at most {}", what, max));
  take(digits.size());
  return *value;
}

std::string_view Lexer::expect_word(std::string_view what, std::string_view stops) {
  if (at_line_end()) fail_expected(what);
  size_t end = token_offset();
  while (end < text_.size() && kWhiteSpace.find(text_[end]) == std::string_view::npos &&
         stops.find(text_[end]) == std::string_view::npos)
    ++end;
  if (end == token_offset()) fail_expected(what);
  return take(end - token_offset());
}

std::string_view Lexer::rest_of_line() {
  if (at_line_end()) return {};
  std::string_view rest = text_.substr(token_offset());
  rest = rest.substr(0, rest.find_first_of("\r\n"));
  return take(rest.find_last_not_of(kWhiteSpace) + 1);
}

void Lexer::expect_line_end() {
  if (!at_line_end()) fail_expected("the end of the line");
  advance();
}

void Lexer::skip_newlines() {
  if (at(TokenKind::newline)) advance();
}

void Lexer::fail_expected(std::string_view what) const {
  constexpr size_t kShown = 40;
  if (at_line_end()) fail("expected {}, found the end of the {}", what, at_end() ? "text" : "line");
  if (!is_printable(token_.text[0])) {
    fail("expected {}, found the byte 0x{:02x}, which is not ASCII text", what,
         static_cast<uint8_t>(token_.text[0]));
  }
  fail("expected {}, found '{}'", what, token_.text.substr(0, kShown));
}

void Lexer::throw_at(const Token& where, fmt::string_view format, fmt::format_args args) {
  throw Error(Status::bad_input, fmt::vformat(format, args), {"", where.line, where.column});
}

Token Lexer::token_here() const {
  return {.line = line_,
          .column = static_cast<uint32_t>(position_ - line_start_ + 1),
          .text = text_.substr(position_, 0)};
}

// Consumes `length` characters from the start of the current token.
std::string_view Lexer::take(size_t length) {
  const std::string_view taken = text_.substr(token_offset(), length);
  position_ = token_offset() + length;
  advance();
  return taken;
}

void Lexer::advance() {
  const bool line_is_empty = at_line_end();
  const size_t previous_end = position_;
  skip_space();
  while (line_is_empty && is_line_break(char_at(position_))) {
    step_over_line_break();
    skip_space();
  }
  token_ = token_here();
  token_.spaced = position_ != previous_end;

  const char first = char_at(position_);
  size_t end = position_ + 1;
  if (position_ == text_.size() || is_line_break(first)) {
    token_.kind = line_is_empty ? TokenKind::end : TokenKind::newline;
    return;
  }
  if (is_letter(first)) {
    token_.kind = TokenKind::identifier;
    while (is_letter(char_at(end)) || is_digit(char_at(end))) ++end;
  } else if (is_digit(first)) {
    token_.kind = TokenKind::number;
    end = end_of_number();
  } else if (first == '"') {
    token_.kind = TokenKind::string;
    end = end_of_string();
  } else {
    token_.kind = TokenKind::symbol;
  }
  token_.text = text_.substr(position_, end - position_);
  position_ = end;
}

void Lexer::skip_space() {
  for (;;) {
    const char c = char_at(position_);
    if (c == ' ' || c == '\t') {
      ++position_;
    } else if (c == '/' && char_at(position_ + 1) == '/') {
      while (position_ < text_.size() && !is_line_break(text_[position_])) ++position_;
    } else if (c == '/' && char_at(position_ + 1) == '*') {
      skip_block_comment();
    } else {
      return;
    }
  }
}

void Lexer::skip_block_comment() {
  const size_t end = text_.find("*/", position_ + 2);
  if (end == std::string_view::npos) fail_at(token_here(), "this comment never ends");
  while (position_ < end + 2) {
    if (is_line_break(text_[position_])) {
      step_over_line_break();
    } else {
      ++position_;
    }
  }
}

void Lexer::step_over_line_break() {
  position_ += text_.substr(position_).starts_with("\r\n") ? 2 : 1;
  line_start_ = position_;
  ++line_;
}

size_t Lexer::end_of_number() const {
  bool decimal = true;  // Only digits and a point so far.
  for (size_t end = position_;; ++end) {
    const char c = char_at(end);
    const char following = char_at(end + 1);
    if (is_digit(c) || (decimal && c == '.' && is_digit(following))) continue;
    if (!is_letter(c)) return end;
    const bool exponent = decimal && (c == 'e' || c == 'E');
    if (exponent && (following == '+' || following == '-') && is_digit(char_at(end + 2))) ++end;
    decimal = false;
  }
}

size_t Lexer::end_of_string() const {
  bool escaped = false;
  for (size_t end = position_ + 1; end < text_.size() && !is_line_break(text_[end]); ++end) {
    if (!escaped && text_[end] == '"') return end + 1;
    escaped = !escaped && text_[end] == '\\';
  }
  fail("this string does not end on its line");
}

}  // namespace caprock
