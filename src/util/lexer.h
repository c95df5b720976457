#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <fmt/core.h>

namespace caprock {

// Which IR a text holds, as its first line says: `// caprock nir 1`.
struct TextFormat {
  std::string_view kind;  // "nir", or a Target::backend().
  uint32_t version = 1;

  std::string header() const;  // With its newline.
};

// Empty for text without a version comment, such as a fragment written by hand.
std::optional<TextFormat> read_text_format(std::string_view text);

// `text` in double quotes, escaped so that Lexer::expect_string gives back the same bytes.
std::string quote_text(std::string_view text);

enum class TokenKind : uint8_t {
  end,
  newline,     // One for any run of blank and comment lines; also before `end`.
  identifier,  // A letter or `_`, then those and digits.
  number,      // A digit, then letters and digits: `12`, `0xff`, `1.5e-3`, `32x4`. No sign.
  string,      // With its quotes.
  symbol,      // Any other single character.
};

struct Token {
  TokenKind kind = TokenKind::end;
  bool spaced = false;  // White space or a comment comes before it.
  uint32_t line = 1;
  uint32_t column = 1;
  std::string_view text;
};

// Splits line-oriented IR text into tokens. `//` and `/* */` are comments. Every failure throws an
// Error with Status::bad_input, a line and a column. To backtrack, copy the lexer.
class Lexer {
 public:
  static constexpr size_t kMaxBytes = size_t{256} << 20;

  // Refuses text whose version comment names another kind, or a version after `format.version`.
  Lexer(std::string_view text, TextFormat format);

  const Token& peek() const { return token_; }
  Token next();
  uint32_t line() const { return token_.line; }
  bool at(TokenKind kind) const { return token_.kind == kind; }
  bool at(std::string_view text) const { return token_.text == text; }
  bool at_end() const { return at(TokenKind::end); }
  bool at_line_end() const { return at(TokenKind::newline) || at_end(); }

  // `text` is an identifier, a number, or one or more adjacent symbols such as `->`.
  bool accept(std::string_view text);
  void expect(std::string_view text);

  // `what` completes "expected ...".
  std::string_view expect_identifier(std::string_view what);
  std::string expect_string(std::string_view what);
  // Decimal or 0x hexadecimal.
  uint64_t expect_unsigned(std::string_view what, uint64_t max = UINT64_MAX);
  int64_t expect_signed(std::string_view what, int64_t min = INT64_MIN, int64_t max = INT64_MAX);
  // Also `inf` and `nan`.
  double expect_float(std::string_view what);
  // Only the decimal digits that start the token; the rest is read anew, as in `32x4` or `1.2`.
  uint64_t expect_digits(std::string_view what, uint64_t max = UINT64_MAX);
  // All up to white space or one of `stops`, however it would split into tokens.
  std::string_view expect_word(std::string_view what, std::string_view stops);
  // All up to the end of the line, comments included.
  std::string_view rest_of_line();

  void expect_line_end();
  void skip_newlines();

  template <class... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) const {
    throw_at(token_, format, fmt::make_format_args(args...));
  }
  template <class... Args>
  [[noreturn]] static void fail_at(const Token& where, fmt::format_string<Args...> format,
                                   Args&&... args) {
    throw_at(where, format, fmt::make_format_args(args...));
  }
  // "expected WHAT, found TOKEN".
  [[noreturn]] void fail_expected(std::string_view what) const;

 private:
  [[noreturn]] static void throw_at(const Token& where, fmt::string_view format,
                                    fmt::format_args args);
  char char_at(size_t offset) const { return offset < text_.size() ? text_[offset] : '\0'; }
  size_t token_offset() const { return token_.text.data() - text_.data(); }
  Token token_here() const;
  std::string_view take(size_t length);
  void advance();
  void skip_space();
  void skip_block_comment();
  void step_over_line_break();
  size_t end_of_number() const;
  size_t end_of_string() const;

  std::string_view text_;
  size_t position_ = 0;  // Just past `token_`.
  size_t line_start_ = 0;
  uint32_t line_ = 1;
  Token token_;
};

// The whole of `text` as a decimal or 0x hexadecimal number.
std::optional<uint64_t> parse_unsigned(std::string_view text);

}  // namespace caprock
