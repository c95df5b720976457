#include "util/lexer.h"

#include <string>

#include <gtest/gtest.h>

#include "util/diagnostic.h"

namespace caprock {
namespace {

constexpr TextFormat kFormat{"nir", 1};

// The tokens with a space after each, `$` for a newline; or the error.
std::string tokens(std::string_view text) {
  try {
    std::string all;
    for (Lexer lexer(text, kFormat); !lexer.at_end(); lexer.next())
      all += std::string(lexer.at_line_end() ? "$" : lexer.peek().text) + " ";
    return all;
  } catch (const Error& error) {
    return error.describe("f");
  }
}

TEST(Lexer, SplitsText) {
  const std::string_view cases[][2] = {
      {"", ""},
      {"32x4 %1.xy = a_1(0x1e+2, -1.5e-3)", "32x4 % 1 . xy = a_1 ( 0x1e + 2 , - 1.5e-3 ) $ "},
      {"\n\na // b\n\n/* c\n */ d /* e */ \"//\\\"\"\n", "a $ d \"//\\\"\" $ "},
      {"\xef\xbb\xbf// caprock nir 1\r\na\r\nb\rc", "a $ b $ c $ "},
      {"a\r\n  \"b\nc\"", "f:2:3: error: this string does not end on its line"},
      {"a\n /* b", "f:2:2: error: this comment never ends"},
      {"// caprock nir 2\n",
       "f:1:1: error: this is version 2 of nir text; this release reads up to version 1"},
      {"// caprock brw 1\n", "f:1:1: error: this is brw text, not nir"},
      {"\xff\xfe/", "f: error: the text is UTF-16; save it as UTF-8"},
  };
  for (const auto& [text, expected] : cases) EXPECT_EQ(tokens(text), expected);
}

TEST(Lexer, ReadsValues) {
  Lexer lexer("32x4 -> -9223372036854775808 0xff -2.5 a.b#1, rest // too \n256", kFormat);
  EXPECT_EQ(lexer.expect_digits("a size"), 32U);
  EXPECT_TRUE(lexer.accept("x4") && lexer.accept("->"));
  EXPECT_EQ(lexer.expect_signed("a number"), INT64_MIN);
  EXPECT_EQ(lexer.expect_unsigned("a number"), 255U);
  EXPECT_EQ(lexer.expect_float("a number"), -2.5);
  EXPECT_EQ(lexer.expect_word("a name", ","), "a.b#1");
  EXPECT_EQ(lexer.rest_of_line(), ", rest // too");
  lexer.expect_line_end();
  EXPECT_THROW(lexer.expect_unsigned("a byte", 255), Error);
}

TEST(Lexer, QuotedTextReadsBack) {
  std::string every_byte;
  for (int byte = 0; byte < 256; ++byte) every_byte += static_cast<char>(byte);
  const std::string quoted = quote_text(every_byte);
  EXPECT_EQ(Lexer(quoted, kFormat).expect_string("a string"), every_byte);
}

}  // namespace
}  // namespace caprock
